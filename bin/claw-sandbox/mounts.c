#include "mounts.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "once_hidden.h"
#include "rescue.h"
#include "store/settings/home.h"
#include "workspace/beneath.h"
#include "workspace/bound_files.h"
#include "workspace/mount_list.h"
#include "workspace/workspace.h"

#define GIT_IGNORE ".config/git/ignore"
#define GIT_IGNORE_HEADING "# Hidden or guarded in a mount. claw rewrites the rest of this file.\n"

static bool wraps_git;

cJSON *mounts_load(const char *workspace)
{
	autofree char *path = workspace_state(workspace, MOUNTS_FILE);
	cJSON *mounts = file_json(path);
	if (!mounts && errno == ENOENT)
		return cJSON_CreateArray();
	if (!cJSON_IsArray(mounts))
		die(EX_CONFIG, "%s is no list of mounts; mend or remove it", path);
	return mounts;
}

struct mount_policy mounts_policy(const char *workspace, const cJSON *mounts, const cJSON *mount,
                                  size_t *binds)
{
	char *error = NULL;
	autojson cJSON *allowlist = allowlist_read(&error);
	if (error)
		return (struct mount_policy){.refused = true, .reason = error};
	const char *path = json_text(mount, "path");
	autoproject struct project project = project_of(workspace);
	if (project.desk && !project.in_place && path_within(path, project.desk))
		return (struct mount_policy){.refused = true,
		                             .reason = xstrdup("the project's checkout is shown there")};
	struct mount_policy policy =
	    mount_policy_for(workspace, path, json_true(mount, "writable"), mounts, allowlist);
	if (!policy.refused)
		once_hidden_keep(&policy, path);
	if (policy.refused)
		return policy;
	size_t needed = (path_is_directory(path) ? 1 : 2) + policy.hidden.count + policy.guarded.count;
	if ((policy.refused = *binds + needed > BINDS_MAX))
		replace(&policy.reason, format("with it, more than %d places would be mounted, hidden or "
		                               "guarded; mount its parts instead, or remove another",
		                               BINDS_MAX));
	else
		*binds += needed;
	return policy;
}

/* Adds to the agent's global ignore file, after any lines that the agent has put there. */
static void write_git_ignore(const struct sandbox *sandbox, const char *patterns)
{
	autofree char *before = beneath_read(sandbox->home, GIT_IGNORE);
	char *ours = before ? strstr(before, GIT_IGNORE_HEADING) : NULL;
	if (!ours && !*patterns)
		return;
	if (ours)
		*ours = '\0';
	autofree char *text = format("%s%s%s%s", before ? before : "", before && !ours ? "\n" : "",
	                             *patterns ? GIT_IGNORE_HEADING : "", patterns);
	if (!beneath_write(sandbox->home, GIT_IGNORE, text))
		log_warn("cannot write %s/" GIT_IGNORE ": %s", sandbox->home, strerror(errno));
}

static void show(struct view *view, struct buf *inodes, const char *path,
                 const struct mount_policy *policy)
{
	view_add(view, policy->writable ? VIEW_WRITE : VIEW_READ, path)->pinned = true;
	if (policy->writable && !path_is_directory(path))
		rescue_keep_open(path);
	for (size_t i = 0; i < policy->hidden.count; i++) {
		view_add(view, VIEW_HIDDEN, policy->hidden.items[i]);
		bound_files_add(inodes, policy->hidden.items[i], true);
	}
	for (size_t i = 0; i < policy->guarded.count; i++) {
		view_add(view, VIEW_READ, policy->guarded.items[i])->pinned = true;
		bound_files_add(inodes, policy->guarded.items[i], true);
	}
}

void mounts_show(struct sandbox *sandbox, struct view *view, struct buf *inodes)
{
	autojson cJSON *mounts = mounts_load(sandbox->workspace);
	autofree char *allowlist = home_path(ALLOWLIST_FILE);
	autobuf struct buf shown = {0}, ignored = {0};
	size_t binds = 0;
	if (json_first(mounts))
		bound_files_add(inodes, allowlist, true);
	json_each (mount, mounts) {
		const char *path = json_text(mount, "path");
		bound_files_add(inodes, path, false);
		autopolicy struct mount_policy policy =
		    mounts_policy(sandbox->workspace, mounts, mount, &binds);
		if (policy.refused) {
			workspace_alert(sandbox->workspace, "the mount %s is left out: %s", path,
			                policy.reason);
			continue;
		}
		if (policy.uncovered)
			workspace_alert(sandbox->workspace, "the mount %s is read-only: %s", path,
			                policy.reason);
		else if (policy.reason)
			log_warn("the mount %s is read-only: %s", path, policy.reason);
		if (policy.writable)
			once_hidden_save(&policy, path);
		buf_printf(&shown, "%s%s %s", shown.length ? "\n" : "", mount_policy_mode(&policy), path);
		show(view, inodes, path, &policy);
		for (size_t i = 0; i < policy.ignored.count; i++)
			buf_printf(&ignored, "%s\n", policy.ignored.items[i]);
	}
	write_git_ignore(sandbox, buf_text(&ignored));
	wraps_git = ignored.length;
	sandbox_set_path(sandbox, owner_search_path());
	json_set_string(sandbox->variables, "CLAW_MOUNTS", shown.data);
}

bool mounts_wrap_git(void)
{
	return wraps_git;
}
