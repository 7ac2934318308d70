#include "runtimes.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "guest_limits.h"
#include "installation.h"
#include "network.h"
#include "store/settings/manifest.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

static const char system_paths[] =
    "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /run/current-system/sw "
    "/home/linuxbrew/.linuxbrew /opt/google/chrome /sys/devices/system/cpu";

/* What is shown of /etc. The rest may hold tokens and keys, which root's agent could read. */
static const char configuration[] =
    "alternatives ld.so.cache ld-musl-* nsswitch.conf services protocols "
    "localtime os-release ssl/certs ssl/*.pem ssl/openssl.cnf ca-certificates/extracted "
    "pki/ca-trust pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf crypto-policies "
    "ssh/ssh_known_hosts fonts chromium chromium.d terminfo mime.types java-*";

static int status_pipe[2]; /* bwrap writes an exit code here only if the command began */

void bwrap_show_system(struct view *view)
{
	autostrings struct strings paths = {0};
	strings_split(&paths, system_paths, " ");
	for (size_t i = 0; i < paths.count; i++)
		installation_show_path(view, paths.items[i]);
	view_add(view, VIEW_SCRATCH, "/tmp");
}

static void add_configuration(struct strings *argv)
{
	autostrings struct strings patterns = {0};
	strings_split(&patterns, configuration, " ");
	manifests_words(DRIVER_MANIFESTS, "etc", &patterns);
	for (size_t i = 0; i < patterns.count; i++) {
		autofree char *pattern = format("/etc/%s", patterns.items[i]);
		glob_t found = {0};
		glob(pattern, 0, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++)
			strings_add(argv, "--ro-bind-try", found.gl_pathv[n], found.gl_pathv[n]);
		globfree(&found);
	}
}

/* By descriptor, so that the file that is mounted is the one that was checked. */
static void add_pinned(struct strings *argv, const struct view_entry *entry)
{
	char opened[PATH_MAX] = "";
	int fd = open(entry->path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	autofree char *link = format("/proc/self/fd/%d", fd);
	if (fd < 0)
		die(EX_TEMPFAIL, "cannot mount %s: %s", entry->path, strerror(errno));
	if (readlink(link, opened, sizeof opened - 1) < 0 || !text_equal(opened, entry->path))
		die(EX_TEMPFAIL, "cannot mount %s: it has just been moved", entry->path);
	strings_add(argv, entry->mode == VIEW_READ ? "--ro-bind-fd" : "--bind-fd", path_base(link),
	            entry->path);
}

static void add_entry(struct strings *argv, struct strings *read_only,
                      const struct view_entry *entry)
{
	const char *path = entry->path;
	char target[PATH_MAX] = "";
	switch (entry->mode) {
	case VIEW_LINK:
		if (readlink(path, target, sizeof target - 1) > 0)
			strings_add(argv, "--symlink", target, path);
		break;
	case VIEW_READ:
	case VIEW_WRITE:
		if (entry->pinned)
			add_pinned(argv, entry);
		else
			strings_add(argv, entry->mode == VIEW_READ ? "--ro-bind" : "--bind",
			            entry->source ? entry->source : path, path);
		break;
	case VIEW_SCRATCH:
		strings_add(argv, "--tmpfs", path);
		break;
	case VIEW_HIDDEN:
		if (path_is_directory(path)) {
			strings_add(argv, "--tmpfs", path);
			strings_add(read_only, "--remount-ro", path);
		} else {
			strings_add(argv, "--ro-bind", "/dev/null", path);
		}
	}
}

/* Git's own hooks directory, to which nobody has added a hook. */
static bool has_only_sample_hooks(const struct view_entry *entry)
{
	autostrings struct strings names = {0};
	if (entry->mode != VIEW_READ || !text_ends(entry->path, "/.git/hooks") ||
	    !directory_list(entry->path, &names))
		return false;
	for (size_t i = 0; i < names.count; i++)
		if (!text_ends(names.items[i], ".sample"))
			return false;
	return true;
}

/* To the kernel, root's agent is still root, and could write these with no capability. */
static void protect_kernel_settings(struct strings *argv)
{
	static const char *const paths[] = {
	    "/proc/sys",  "/proc/sysrq-trigger", "/proc/acpi",   "/proc/scsi",
	    "/proc/fs",   "/proc/asound",        "/proc/driver", "/proc/dynamic_debug",
	    "/proc/mtrr", "/proc/pressure"};
	for (size_t i = 0; i < COUNT(paths); i++)
		strings_add(argv, "--ro-bind-try", paths[i], paths[i]);
}

void bwrap_plan(const struct sandbox *sandbox, const struct view *view, struct launch *launch)
{
	struct strings *argv = &launch->argv;
	autostrings struct strings read_only = {0}; /* last, once all below them is mounted */
	autofree char *users = sandbox_account_file(sandbox, "passwd");
	autofree char *groups = sandbox_account_file(sandbox, "group");
	if (!pipe_open(status_pipe))
		die(EX_OSERR, "cannot make a pipe: %s", strerror(errno));
	fd_set_nonblocking(status_pipe[0]);
	fcntl(status_pipe[1], F_SETFD, 0);
	launch->kind = LAUNCH_BWRAP;
	launch->variables = sandbox->variables;

	strings_add(argv, sandbox->runtime_path, "--json-status-fd");
	strings_take(argv, format("%d", status_pipe[1]));
	strings_add(argv, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
	            "--unshare-cgroup-try", "--cap-drop", "ALL", "--die-with-parent", "--new-session");
	network_plan(sandbox, launch);
	autofree char *id = format("%d", AGENT_ID);
	if (!getuid())
		strings_add(argv, "--uid", id, "--gid", id);
	strings_add(argv, "--dev", "/dev"); /* first, as a home may be in /dev/shm */
	/* For each bind, bwrap reads the table of all earlier mounts. An empty cover costs nothing. */
	autostrings struct strings covers = {0};
	for (size_t i = 0; i < view->count; i++)
		if (has_only_sample_hooks(view->entries + i))
			strings_add(&covers, "--perms", "0555", "--tmpfs", view->entries[i].path);
		else
			add_entry(argv, &read_only, view->entries + i);
	add_configuration(argv);
	strings_add(argv, "--ro-bind", users, "/etc/passwd", "--ro-bind", groups, "/etc/group");
	strings_add(argv, "--proc", "/proc", "--chdir", sandbox->start);
	if (!getuid())
		protect_kernel_settings(argv);
	strings_add(&read_only, "--remount-ro", "/");
	strings_add_all(argv, (const char *const *)read_only.items);
	strings_add(&covers, "--");
	strings_add_all(argv, (const char *const *)covers.items);

	autofree char *limits = guest_limits_plan(sandbox, launch);
	autofree char *limited = format("%sexec \"$@\"", limits);
	if (*limits)
		strings_add(argv, "/bin/sh", "-c", limited, "sh");

	/* The command takes the terminal as its own, so that Ctrl-C goes to it and not to bwrap. */
	autofree char *setsid = sandbox->on_terminal ? program_find("setsid", NULL) : NULL;
	if (setsid)
		strings_add(argv, setsid, "-c");
	strings_add_all(argv, (const char *const *)sandbox->command.items);
}

static bool kernel_says(const char *setting, const char *value)
{
	autofree char *path = format("/proc/sys/%s", setting);
	autofree char *found = file_text(path);
	return text_equal(found, value);
}

static bool in_container(void)
{
	return file_exists("/.dockerenv") || file_exists("/run/.containerenv") ||
	       file_exists("/run/systemd/container") || getenv("KUBERNETES_SERVICE_HOST");
}

char *bwrap_failure(int status)
{
	autobuf struct buf report = {0};
	fd_read(status_pipe[0], &report, PIPE_BUF);
	if (status != 1 || strstr(buf_text(&report), "exit-code"))
		return NULL;
	autofree char *cure = program_path("libexec/claw/install-apparmor");
	autofree char *quoted = text_shell_word(cure);
	if (in_container()) /* first, as the settings below cannot be changed from there */
		return xstrdup(
		    "claw runs in a container, which must allow namespaces: give Docker "
		    "--security-opt for each of seccomp=unconfined, apparmor=unconfined and "
		    "systempaths=unconfined, or Podman --security-opt unmask=ALL. Or set "
		    "sandbox.runtime to none, which gives the agent all that is in the container");
	if (kernel_says("kernel/apparmor_restrict_unprivileged_userns", "1"))
		return format("AppArmor limits user namespaces here, as on Ubuntu. To let bwrap use them, "
		              "run: sudo %s",
		              quoted);
	if (kernel_says("kernel/unprivileged_userns_clone", "0"))
		return xstrdup(
		    "it needs user namespaces: run sysctl kernel.unprivileged_userns_clone=1 as root");
	if (kernel_says("user/max_user_namespaces", "0"))
		return xstrdup(
		    "it needs user namespaces: run sysctl user.max_user_namespaces=10000 as root");
	return xstrdup("if it may not make namespaces, set sandbox.runtime to another runtime, or to "
	               "none to give the agent all your rights");
}
