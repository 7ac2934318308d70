/* Podman, Docker and Apple's container, which take nearly the same arguments. */
#include "runtimes.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "guest_limits.h"
#include "network.h"
#include "proof.h"
#include "runtime_choice.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#include <unistd.h>

#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* The host's program may be built for another system, so the image's own comes first. */
static const char start_script[] =
    "name=$1 host=$2; shift 2; "
    "command -v \"$name\" >/dev/null || name=$host; exec \"$name\" \"$@\"";

static bool is_system(const char *path)
{
	autofree char *top = xstrndup(path, 1 + strcspn(path + 1, "/"));
	return text_in(top, "/usr /bin /sbin /lib /lib32 /lib64 /etc") &&
	       !path_within(path, owner_home()) && !strstr(path, "/share/claw/");
}

static void add_volume(struct strings *argv, const char *source, const char *target, bool writable)
{
	if (strchr(source, ':') || strchr(target, ':'))
		die(EX_CONFIG, "a container cannot mount %s, which has a colon in its path", target);
	strings_add(argv, "--volume");
	strings_take(argv, format("%s:%s%s", source, target, writable ? "" : ":ro"));
}

/* Hides a path under an empty one. Podman would fill a tmpfs with a copy of what it covers. */
static void add_blank(struct strings *argv, const char *target)
{
	bool directory = path_is_directory(target);
	autofree char *blank = home_path("state/blank/%s", directory ? "directory" : "file");
	if (directory)
		directory_make(blank);
	else
		file_create(blank, "", 0, FILE_UNSYNCED);
	add_volume(argv, blank, target, false);
}

static void add_view(struct strings *argv, const struct view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		const struct view_entry *entry = view->entries + i;
		if (entry->mode == VIEW_LINK || path_within(home_directory(), entry->path) ||
		    (entry->mode == VIEW_READ && is_system(entry->path)))
			continue;
		if (entry->mode == VIEW_HIDDEN)
			add_blank(argv, entry->path);
		else
			add_volume(argv, entry->source ? entry->source : entry->path, entry->path,
			           entry->mode == VIEW_WRITE);
	}
}

/* The agent's files must be ours on the host, and it must not be root inside. */
static void add_user(const struct sandbox *sandbox, struct strings *argv)
{
	bool podman = text_equal(sandbox->runtime, "podman");
	if (!getuid() && !podman)
		runtime_fail(
		    sandbox,
		    "%s cannot lend root's files to another user: run claw as an ordinary user, or use "
		    "bwrap or podman",
		    sandbox->runtime);
	for (int i = 0; !getuid() && i < 2; i++) {
		const char *map = i ? "gidmap" : "uidmap";
		strings_take(argv, format("--%s=0:2000000000:%d", map, AGENT_ID));
		strings_take(argv, format("--%s=%d:0:1", map, AGENT_ID));
		strings_take(argv, format("--%s=%d:%d:65536", map, AGENT_ID + 1, 2000000000 + AGENT_ID));
	}
	if (getuid() && podman)
		strings_add(argv, "--userns=keep-id");
	strings_add(argv, "--user");
	strings_take(argv, getuid() ? format("%ld:%ld", (long)getuid(), (long)getgid())
	                            : format("%d:%d", AGENT_ID, AGENT_ID));
}

/* A bare name takes its value from the client's environment, which keeps keys out of ps. */
static void add_variables(struct sandbox *sandbox, struct launch *launch)
{
	launch->variables = cJSON_CreateObject();
	inherit_variables(launch->variables, "HOME USER LOGNAME TMPDIR SSH_AUTH_SOCK XDG_* DBUS_* "
	                                     "DOCKER_* CONTAINER_* CONTAINERS_*");
	autofree char *path = runtime_search_path();
	json_set_string(launch->variables, "PATH", path);
	sandbox_set_path(sandbox, IMAGE_PATH);
	json_each (variable, sandbox->variables) {
		const char *name = variable->string;
		bool clients_own = text_in(name, "HOME PATH USER LOGNAME TMPDIR");
		autofree char *assignment = format("%s=%s", name, variable->valuestring);
		strings_add(&launch->argv, "--env", clients_own ? assignment : name);
		if (!clients_own)
			json_set_string(launch->variables, name, variable->valuestring);
	}
}

void container_plan(struct sandbox *sandbox, struct view *view, struct launch *launch)
{
	struct strings *argv = &launch->argv;
	char **command = sandbox->command.items;
	autofree char *name = format("claw-%.30s-%llx", sandbox->workspace, clock_unique_us());
	autofree char *users = sandbox_account_file(sandbox, "passwd");
	autofree char *on_host = realpath(*command, NULL);
	launch->kind = LAUNCH_CONTAINER;
	strings_add(&launch->removal, sandbox->runtime_path, "rm", "--force", name);

	strings_add(argv, sandbox->runtime_path, "run", "--rm", "--name", name, "--interactive",
	            "--init", "--read-only", "--cap-drop", "ALL", "--workdir", sandbox->start);
	if (sandbox->on_terminal)
		strings_add(argv, "--tty");
	if (text_equal(sandbox->runtime, "container"))
		strings_add(argv, "--tmpfs", "/tmp", "--progress", "none");
	else
		strings_add(argv, "--tmpfs", "/tmp:exec,mode=1777", "--pull", "never", "--log-driver",
		            "none", "--stop-timeout", "0", "--security-opt", "no-new-privileges",
		            "--security-opt", "label=disable");
	network_plan(sandbox, launch);
	add_user(sandbox, argv);
	autofree char *limits = guest_limits_plan(sandbox, launch), *proof = proof_plan(view);
	add_view(argv, view);
	add_volume(argv, users, "/etc/passwd", false);
	add_variables(sandbox, launch);
	autofree char *script =
	    format("%s%s%s%s", proof, limits, launch->descriptor_3 ? NETWORK_WAIT : "", start_script);
	strings_add(argv, "--entrypoint", "/bin/sh", setting_text("sandbox.image"), "-c", script, "sh",
	            **command == '/' ? path_base(*command) : *command, on_host ? on_host : *command);
	strings_add_all(argv, (const char *const *)command + 1);
}

char *container_failure(const struct sandbox *sandbox, int status)
{
	if (status != RUNTIME_FAILED)
		return NULL;
	autofree char *recipe = program_path("share/claw/container");
	return format(
	    "see that it is running. If the image is missing, make it with: %s build -t %s '%s'",
	    sandbox->runtime, setting_text("sandbox.image"), recipe);
}
