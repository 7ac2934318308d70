#include "project.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/log.h"
#include "mount_command.h"
#include "mount_policy.h"

#include <stdio.h>

static void require_allowed(const char *workspace, const char *desk, bool in_place)
{
	char *reason = NULL;
	autojson cJSON *allowlist = allowlist_read(&reason);
	if (!reason)
		reason = mount_policy_refuse_project(workspace, desk, in_place, allowlist);
	if (reason)
		die(EX_NOPERM, "the project %s is refused: %s", desk, reason);
}

void project_show(const struct sandbox *sandbox, struct view *view)
{
	const struct project *project = &sandbox->project;
	if (project->in_place) {
		const struct view_entry *mount = view_enclosing(view, project->desk);
		if (!mount || !mount->pinned)
			die(EX_CONFIG, "the project %s is not mounted; see 'claw mount -w %s list'",
			    project->desk, sandbox->workspace);
		return;
	}
	if (file_exists(project->desk)) /* the checkout outlasts it, as it may hold unapplied work */
		require_allowed(sandbox->workspace, project->desk, false);
	view_substitute(view, project->desk, project->files);
}

void project_check(const char *workspace, const char *path, bool in_place, bool allow)
{
	autofree char *desk = mounts_resolve(path);
	if (!path_is_directory(desk))
		die(EX_DATAERR, "%s is no directory", desk);
	if (allow)
		mounts_allow(workspace, desk, in_place);
	require_allowed(workspace, desk, in_place);
	puts(desk);
}
