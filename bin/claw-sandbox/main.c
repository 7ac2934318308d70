#include "access/access.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "mounts.h"
#include "store/settings/settings.h"

#include <stdio.h>

static const char usage[] =
    "usage: claw-sandbox [-w WORKSPACE] [-p PROVIDER] COMMAND...\n"
    "       claw-sandbox [-w WORKSPACE] --check\n"
    "       claw-sandbox [-w WORKSPACE] [--write] [--allow] --mount PATH\n"
    "       claw-sandbox [-w WORKSPACE] --unmount PATH | --mounts [--json]\n"
    "Run a command as a workspace's agent would see the world.\n\n"
    "  -w, --workspace NAME  main, unless given\n"
    "  -p, --provider NAME   whose keys and login it gets\n"
    "      --check           start the sandbox and write in it, or say why that fails\n\n"
    "The other options are the work of claw mount; see 'claw help mount'.\n";

enum job {
	RUN,
	CHECK,
	MOUNT,
	UNMOUNT,
	LIST_MOUNTS,
};

static const char try_writing[] =
    "try() { [ ! -d \"$1\" ] || { : >\"$1/.claw-check.$$\" && rm \"$1/.claw-check.$$\"; } || exit; "
    "}\n"
    "try \"$PWD\"; try \"$HOME\"; try \"$CLAW_REQUESTS\"\n"
    "printf '%s\\n' \"${CLAW_MOUNTS:-}\" | while read -r mode path; do\n"
    "	[ \"$mode\" != read-write ] || try \"$path\"\n"
    "done";

static int check(struct sandbox *sandbox)
{
	strings_add(&sandbox->command, "/bin/sh", "-c", try_writing);
	if (sandbox_run(sandbox))
		die(EX_CONFIG, "under %s the agent cannot start, or cannot write its own files",
		    sandbox->runtime);
	printf("%s works%s\n", sandbox->runtime, sandbox_enabled() ? "" : ", and confines nothing");
	if (sandbox_enabled())
		mounts_list(sandbox->workspace, false);
	return EX_OK;
}

int main(int argc, char **argv)
{
	static int job, writable, allow, json;
	static const struct option options[] = {{"workspace", required_argument, NULL, 'w'},
	                                        {"provider", required_argument, NULL, 'p'},
	                                        {"check", no_argument, &job, CHECK},
	                                        {"mount", required_argument, &job, MOUNT},
	                                        {"unmount", required_argument, &job, UNMOUNT},
	                                        {"mounts", no_argument, &job, LIST_MOUNTS},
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
			                  : &path) = optarg;
	if ((job == RUN) != (optind < argc) || !text_is_name(sandbox.workspace))
		program_misuse("give one thing to do, and a plain name for any workspace");

	settings_open("queue");
	if (job == RUN || job == CHECK) {
		sandbox_prepare(&sandbox);
		strings_add_all(&sandbox.command, (const char *const *)argv + optind);
		return job == CHECK ? check(&sandbox) : sandbox_run(&sandbox);
	}
	log_name_program("claw");
	if (job == MOUNT)
		mounts_add(sandbox.workspace, path, writable, allow);
	else if (job == UNMOUNT)
		mounts_remove(sandbox.workspace, path);
	else
		mounts_list(sandbox.workspace, json);
	return fflush(stdout) ? EX_IOERR : EX_OK;
}
