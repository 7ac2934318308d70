#include "runtime_choice.h"

#include "base/file/file.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIAL_SECONDS 30
#define OUR_PREFIX "claw-sandbox: "

/* A service's PATH may be only /usr/bin and /bin. */
static const char usual_places[] =
    "/usr/local/bin:/opt/homebrew/bin:/opt/podman/bin:/home/linuxbrew/.linuxbrew/bin:"
    "/run/current-system/sw/bin:/snap/bin";

char *runtime_search_path(void)
{
	autofree char *own = path_expand("~/.local/bin");
	const char *ours = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
	autofree char *all = format("%s:%s:%s:%s", ours, owner_search_path(), usual_places, own);
	autostrings struct strings places = {0};
	struct buf path = {0};
	strings_split(&places, all, ":");
	for (size_t i = 0; i < places.count; i++) /* none that may be in a workspace */
		if (*places.items[i] == '/' && !path_within(places.items[i], home_directory()))
			buf_printf(&path, "%s%s", path.length ? ":" : "", places.items[i]);
	return buf_take(&path);
}

static char *find(const char *runtime)
{
	autofree char *path =
	    text_equal(runtime, "srt") ? home_path(SRT_DIRECTORY) : runtime_search_path();
	return program_find(runtime, path);
}

static char *choice_file(bool shared)
{
	return home_path(RUNTIME_CHOICE_FILE "%s", shared ? ".shared" : "");
}

void runtime_forget(void)
{
	for (int shared = 0; shared < 2; shared++) {
		autofree char *path = choice_file(shared);
		unlink(path);
	}
}

void runtime_fail(const struct sandbox *sandbox, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *reason = vformat(template, values);
	va_end(values);
	if (!sandbox->shared) {
		autofree char *problem = home_path(SANDBOX_PROBLEM_FILE);
		file_replace(problem, reason, FILE_UNSYNCED);
	}
	runtime_forget();
	die(EX_CONFIG, "%s", reason);
}

/* Starts the sandbox under that runtime. If it fails, what it said is added to `reasons`. */
static bool works(const struct sandbox *sandbox, const char *runtime, struct buf *reasons)
{
	autofree char *self = program_path("bin/claw-sandbox");
	int errors[2], how = 0;
	pid_t pid = pipe_open(errors) ? fork() : -1;
	if (pid < 0)
		die(EX_OSERR, "cannot fork: %s", strerror(errno));
	if (pid == 0) {
		dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
		dup2(errors[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		alarm(TRIAL_SECONDS);
		execl(self, self, "-w", sandbox->workspace, "-p", sandbox->provider, "--runtime", runtime,
		      "--no-login", "/bin/sh", "-c", ":", (char *)NULL);
		_exit(127);
	}
	close(errors[1]);
	autobuf struct buf said = {0};
	fd_read(errors[0], &said, CHILD_OUTPUT_MAX);
	close(errors[0]);
	waitpid(pid, &how, 0);
	if (how && !said.length)
		buf_printf(&said, "it ended with status %d", child_status(how));
	autostrings struct strings lines = {0};
	strings_split(&lines, how ? said.data : "", "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		buf_printf(reasons, "[%s] %s\n", runtime,
		           line + (text_starts(line, OUR_PREFIX) ? strlen(OUR_PREFIX) : 0));
	}
	return !how;
}

/* Caller frees. */
static char *first_that_works(const struct sandbox *sandbox)
{
	autofree char *file = choice_file(sandbox->shared), *remembered = file_text(file);
	autostrings struct strings runtimes = {0}, installed = {0};
	strings_split(&runtimes, SANDBOX_RUNTIMES, " ");
	for (size_t i = 0; i < runtimes.count; i++) {
		autofree char *path = find(runtimes.items[i]);
		if (path && text_equal(runtimes.items[i], remembered))
			return xstrdup(remembered);
		if (path)
			strings_add(&installed, runtimes.items[i]);
	}
	if (!installed.count)
		runtime_fail(
		    sandbox,
		    "there is no sandbox to run the agent in: on Linux install bubblewrap, and on "
		    "macOS run 'claw setup'. Or set sandbox.runtime to none, to give the agent all "
		    "your rights");
	autobuf struct buf reasons = {0};
	for (size_t i = 0; i < installed.count; i++)
		if (installed.count == 1 || works(sandbox, installed.items[i], &reasons)) {
			file_replace(file, installed.items[i], FILE_UNSYNCED);
			return xstrdup(installed.items[i]);
		}
	fputs(reasons.data, stderr);
	runtime_fail(sandbox, "none of the installed runtimes works");
}

void runtime_choose(struct sandbox *sandbox)
{
	if (!sandbox->runtime || !sandbox_enabled())
		sandbox->runtime = setting_text("sandbox.runtime");
	if (text_equal(sandbox->runtime, "auto"))
		sandbox->runtime = first_that_works(sandbox);
	if (sandbox_enabled() && !(sandbox->runtime_path = find(sandbox->runtime)))
		runtime_fail(sandbox, "%s is not installed: %s, or set sandbox.runtime to auto",
		             sandbox->runtime,
		             text_equal(sandbox->runtime, "srt") ? "run 'claw setup'" : "install it");
	if (sandbox->shared && text_equal(sandbox->runtime, "srt"))
		runtime_fail(sandbox,
		             "others than the owner can write to the workspace %s, and srt cannot "
		             "limit their processes and memory: it needs bubblewrap or Podman, on Linux",
		             sandbox->workspace);
	autofree char *problem = home_path(SANDBOX_PROBLEM_FILE);
	if (!sandbox->shared)
		unlink(problem);
}
