#include "contents.h"

#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "driver/read_only.h"
#include "installation.h"
#include "login.h"
#include "mounts.h"
#include "owner_setup.h"
#include "project.h"
#include "runtimes.h"
#include "store/settings/home.h"
#include "workspace/bound_files.h"

static void hide_if_below_another(struct view *view, const char *path)
{
	const struct view_entry *enclosing = view_enclosing(view, path);
	if (enclosing && !text_equal(enclosing->path, path))
		view_add(view, VIEW_HIDDEN, path);
}

/* The agent keeps its sessions in its home, so that stays writable. */
static void make_read_only(struct view *view, const char *home)
{
	for (size_t i = 0; i < view->count; i++)
		if (view->entries[i].mode == VIEW_WRITE && !path_within(view->entries[i].path, home))
			view->entries[i].mode = VIEW_READ;
}

static char *add_for_agent(struct sandbox *sandbox, struct view *view)
{
	static const char *const authorities[] = {"SSL_CERT_FILE", "SSL_CERT_DIR",
	                                          "NODE_EXTRA_CA_CERTS"};
	autofree char *inside = program_path("share/claw/inside");
	autofree char *shipped = program_path("libexec/claw/drivers/%s", sandbox->provider);
	autofree char *own = home_path("drivers/%s", sandbox->provider);
	view_add(view, VIEW_WRITE, sandbox->directory);
	view_add(view, VIEW_WRITE, sandbox->home);
	view_add(view, VIEW_WRITE, sandbox->requests);
	/* The sandbox's own `claw`, and any files that the driver loads into its agent. */
	const char *claws_own[] = {inside, shipped, sandbox->manifest ? own : ""};
	for (size_t i = 0; i < COUNT(claws_own); i++)
		if (path_is_directory(claws_own[i]))
			view_add(view, VIEW_READ, claws_own[i]);
	if (text_equal(sandbox->runtime, "bwrap"))
		bwrap_show_system(view);
	autobuf struct buf inodes = {0};
	login_add_key_files(&inodes);
	if (sandbox_enabled())
		mounts_show(sandbox, view, &inodes);
	if (inodes.length)
		bound_files_save(sandbox->workspace, &inodes);
	if (sandbox_enabled() && sandbox->project.desk)
		project_show(sandbox, view);
	hide_if_below_another(view, owner_home());
	for (size_t i = 0; i < COUNT(authorities); i++)
		installation_show_path(view, json_string(sandbox->variables, authorities[i]));
	char *error = installation_show(sandbox, view);
	owner_setup_lend(sandbox, view);
	return error;
}

/* For share/snapshots. Nothing here but the project itself can be written by the agent. */
static void add_for_git(struct sandbox *sandbox, struct view *view)
{
	autobuf struct buf inodes = {0}; /* not saved, as no agent stays warm here */
	autofree char *scripts = program_path("share/claw/snapshots");
	autofree char *store = workspace_state(sandbox->workspace, "review/snapshots");
	autofree char *git = program_find("git", owner_search_path());
	view_add(view, VIEW_READ, scripts);
	view_add(view, VIEW_WRITE, store);
	if (text_equal(sandbox->runtime, "bwrap"))
		bwrap_show_system(view);
	if (sandbox_enabled() && sandbox->project.in_place)
		mounts_show(sandbox, view, &inodes);
	if (sandbox_enabled() && sandbox->project.desk)
		project_show(sandbox, view);
	hide_if_below_another(view, owner_home());
	if (git)
		installation_show_program(view, git);
}

char *contents_list(struct sandbox *sandbox, struct view *view)
{
	char *error = NULL;
	if (sandbox->git_only)
		add_for_git(sandbox, view);
	else
		error = add_for_agent(sandbox, view);
	hide_if_below_another(view, home_directory());
	if (read_only() && !sandbox->git_only)
		make_read_only(view, sandbox->home);
	view_normalize(view);
	return error;
}
