/* Reads the options, and has a runtime run the command in what contents.c lists. */
#include "access/access.h"
#include "base/file/directory.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "contents.h"
#include "login.h"
#include "mcp_servers.h"
#include "monitor.h"
#include "mount_command.h"
#include "network.h"
#include "project.h"
#include "rescue.h"
#include "runtime_choice.h"
#include "runtimes.h"
#include "sandbox.h"
#include "srt.h"
#include "store/settings/settings.h"
#include "workspace/bound_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "usage: claw-sandbox [-w WORKSPACE] [-p PROVIDER] [--offline | --git] COMMAND...\n"
    "       claw-sandbox [-w WORKSPACE] [-p PROVIDER] --check | --lend | --renew\n"
    "       claw-sandbox [-w WORKSPACE] [--write] [--allow] --mount PATH | --project PATH\n"
    "       claw-sandbox [-w WORKSPACE] --unmount PATH | --mounts [--json]\n"
    "       claw-sandbox [-p PROVIDER] --mcp-servers\n"
    "Run a command as a workspace's agent would see the world.\n\n"
    "  -w, --workspace NAME  main, unless given\n"
    "  -p, --provider NAME   whose keys and login it gets\n"
    "  -r, --runtime NAME    in place of sandbox.runtime\n"
    "      --offline         give it no network at all\n"
    "      --git             show only the project and its snapshots, with no network or key\n"
    "      --no-login        give it no key or token\n"
    "      --no-renewal      leave it to the caller to renew a subscription's token\n"
    "      --lend            give the workspace the owner's current token\n"
    "      --renew           the same, but first have it renewed if it is due\n"
    "      --check           start the sandbox and write in it, or say why that fails\n\n"
    "The other options are the work of claw mount, claw workspace add and claw setup.\n";

enum job {
	RUN,
	CHECK,
	LEND,
	RENEW,
	MOUNT,
	UNMOUNT,
	LIST_MOUNTS,
	CHECK_PROJECT,
	LIST_MCP_SERVERS,
};

/* An inherited descriptor would give the agent a way out of the sandbox. */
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

/* Runs the command, and returns its status when all that it started has ended. */
static int run(struct sandbox *sandbox)
{
	static struct view view;
	static struct launch launch;
	pass_only_streams();
	autofree char *error = contents_list(sandbox, &view);
	if (!text_in(sandbox->runtime, "none bwrap srt"))
		container_plan(sandbox, &view, &launch);
	else if (error)
		die(127, "%s", error);
	else if (text_equal(sandbox->runtime, "srt"))
		srt_plan(sandbox, &view, &launch);
	else if (sandbox_enabled())
		bwrap_plan(sandbox, &view, &launch);
	else
		launch = (struct launch){.argv = sandbox->command, .variables = sandbox->variables};

	int status = monitor_run(sandbox, &launch);
	rescue_late_writes(sandbox->workspace);
	autofree char *advice = launch.kind == LAUNCH_BWRAP       ? bwrap_failure(status)
	                        : launch.kind == LAUNCH_CONTAINER ? container_failure(sandbox, status)
	                        : launch.kind == LAUNCH_SRT       ? srt_finish(status)
	                                                          : NULL;
	if (advice)
		runtime_fail(sandbox, "%s could not start the sandbox; %s", sandbox->runtime, advice);
	return status;
}

static const char try_writing[] =
    "try() {\n"
    "	[ ! -d \"$1\" ] || { : >\"$1/.claw-check.$$\" && rm \"$1/.claw-check.$$\"; } || exit\n}\n"
    "try \"$PWD\"; try \"$HOME\"; try \"$CLAW_REQUESTS\"\n"
    "printf '%s\\n' \"${CLAW_MOUNTS:-}\" | while read -r mode path; do\n"
    "	[ \"$mode\" != read-write ] || try \"$path\"\n"
    "done";

static int check(struct sandbox *sandbox)
{
	strings_add(&sandbox->command, "/bin/sh", "-c", try_writing);
	if (run(sandbox))
		runtime_fail(sandbox, "under %s the agent cannot start, or cannot write its own files",
		             sandbox->runtime);
	printf("%s works%s\n", sandbox->runtime, sandbox_enabled() ? "" : ", and confines nothing");
	if (sandbox_enabled())
		mounts_list(sandbox->workspace, false);
	return EX_OK;
}

int main(int argc, char **argv)
{
	static int job, no_login, no_renewal, writable, allow, json, offline, git;
	static const struct option options[] = {{"workspace", required_argument, NULL, 'w'},
	                                        {"provider", required_argument, NULL, 'p'},
	                                        {"runtime", required_argument, NULL, 'r'},
	                                        {"check", no_argument, &job, CHECK},
	                                        {"lend", no_argument, &job, LEND},
	                                        {"renew", no_argument, &job, RENEW},
	                                        {"no-login", no_argument, &no_login, true},
	                                        {"no-renewal", no_argument, &no_renewal, true},
	                                        {"mount", required_argument, &job, MOUNT},
	                                        {"unmount", required_argument, &job, UNMOUNT},
	                                        {"mounts", no_argument, &job, LIST_MOUNTS},
	                                        {"project", required_argument, &job, CHECK_PROJECT},
	                                        {"mcp-servers", no_argument, &job, LIST_MCP_SERVERS},
	                                        {"offline", no_argument, &offline, true},
	                                        {"git", no_argument, &git, true},
	                                        {"write", no_argument, &writable, true},
	                                        {"allow", no_argument, &allow, true},
	                                        {"json", no_argument, &json, true},
	                                        {0}};
	static struct sandbox sandbox = {.workspace = WORKSPACE_MAIN};
	const char *path = NULL;
	program_start(argv, usage);
	for (int option; (option = program_option(argc, argv, options)) != -1;)
		if (optarg)
			*(option == 'w'   ? &sandbox.workspace
			  : option == 'p' ? &sandbox.provider
			  : option == 'r' ? &sandbox.runtime
			                  : &path) = optarg;
	if ((job == RUN) != (optind < argc) || !text_is_name(sandbox.workspace))
		program_misuse("give one thing to do, and a plain name for any workspace");

	settings_open("queue");
	if (sandbox.runtime && !text_in(sandbox.runtime, SANDBOX_RUNTIMES))
		program_misuse("a runtime is one of: " SANDBOX_RUNTIMES);
	if (job == CHECK)
		runtime_forget();
	if (job == LEND || job == RENEW) {
		sandbox_prepare(&sandbox);
		login_prepare(&sandbox, job == RENEW);
		login_lend_tokens(&sandbox);
		return EX_OK;
	}
	if (job == RUN || job == CHECK) {
		sandbox.offline = offline || git;
		sandbox.git_only = git;
		sandbox.no_login = no_login || offline;
		sandbox.caller_renews = no_renewal;
		strings_add_all(&sandbox.command, (const char *const *)argv + optind);
		sandbox_prepare(&sandbox);
		login_prepare(&sandbox, job == RUN);
		network_prepare(&sandbox);
		login_lend(&sandbox);
		return job == CHECK ? check(&sandbox) : run(&sandbox);
	}
	log_name_program("claw");
	if (job == MOUNT)
		mounts_add(sandbox.workspace, path, writable, allow);
	else if (job == CHECK_PROJECT)
		project_check(sandbox.workspace, path, writable, allow);
	else if (job == LIST_MCP_SERVERS)
		mcp_servers_print(sandbox.provider ? sandbox.provider : setting_text("models.provider"));
	else if (job == UNMOUNT)
		mounts_remove(sandbox.workspace, path);
	else
		mounts_list(sandbox.workspace, json);
	return program_flush();
}
