/* Decides what a sandbox shows, and has its runtime run the command there. */
#include "sandbox.h"

#include "base/file/directory.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/environment.h"
#include "installation.h"
#include "monitor.h"
#include "mounts.h"
#include "runtimes.h"
#include "store/settings/home.h"
#include "workspace/bound_files.h"

#include <fcntl.h>
#include <unistd.h>

/* A descriptor that we inherited would be a way out. */
static void pass_only_streams(void)
{
	autostrings struct strings open_now = {0};
	directory_list("/dev/fd", &open_now);
	for (size_t i = 0; i < open_now.count; i++) {
		int fd = (int)strtol(open_now.items[i], NULL, 10);
		if (fd > STDERR_FILENO)
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
}

static void hide_if_below_another(struct view *view, const char *path)
{
	const struct view_entry *cover = view_cover(view, path);
	if (cover && !text_equal(cover->path, path))
		view_add(view, SIGHT_HIDDEN, path);
}

/* Returns NULL, or why the command cannot run on this host; caller frees. */
static char *compose(struct sandbox *sandbox, struct view *view)
{
	static const char *const authorities[] = {"SSL_CERT_FILE", "SSL_CERT_DIR",
	                                          "NODE_EXTRA_CA_CERTS"};
	autofree char *inside = program_path("share/claw/inside");
	autofree char *driver = program_path("libexec/claw/drivers/%s", sandbox->provider);
	view_add(view, SIGHT_WRITE, sandbox->directory);
	view_add(view, SIGHT_WRITE, sandbox->home);
	view_add(view, SIGHT_WRITE, sandbox->requests);
	if (path_is_directory(inside))
		view_add(view, SIGHT_READ, inside);
	if (path_is_directory(driver)) /* for what it loads into its agent */
		view_add(view, SIGHT_READ, driver);
	if (text_equal(sandbox->runtime, "bwrap"))
		bwrap_show_system(view);
	if (sandbox_enabled())
		mounts_show(sandbox, view);
	hide_if_below_another(view, owner_home());
	for (size_t i = 0; i < COUNT(authorities); i++)
		installation_reveal_path(view, variables_get(&sandbox->variables, authorities[i]));
	char *obstacle = installation_reveal(sandbox, view);
	hide_if_below_another(view, home_directory());
	view_settle(view);
	return obstacle;
}

int sandbox_run(struct sandbox *sandbox)
{
	static struct view view;
	static struct launch launch;
	if (chdir(sandbox->directory))
		die(EX_TEMPFAIL, "cannot enter %s: %s", sandbox->directory, strerror(errno));
	pass_only_streams();
	autofree char *obstacle = compose(sandbox, &view);
	if (!text_in(sandbox->runtime, "none bwrap"))
		container_plan(sandbox, &view, &launch);
	else if (obstacle)
		die(127, "%s", obstacle);
	else if (sandbox_enabled())
		bwrap_plan(sandbox, &view, &launch);
	else
		launch = (struct launch){.argv = sandbox->command, .variables = sandbox->variables};

	int status = keeper_run(sandbox, &launch);
	bound_files_rescue(sandbox->workspace);
	autofree char *advice = launch.kind == LAUNCH_BWRAP       ? xstrdup(bwrap_failure(status))
	                        : launch.kind == LAUNCH_CONTAINER ? container_failure(sandbox, status)
	                                                          : NULL;
	if (advice)
		die(EX_CONFIG, "%s could not start the sandbox; %s", sandbox->runtime, advice);
	return status;
}
