#include "runtimes.h"

#include "base/file/file.h"
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "installation.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#define QUOTED(number) #number
#define TEXT_OF(macro) QUOTED(macro)

static const char system_paths[] =
    "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /run/current-system/sw "
    "/home/linuxbrew/.linuxbrew /opt/google/chrome /sys/devices/system/cpu";

/* The rest of /etc holds service units with tokens in them, and keys that root's agent could read.
 */
static const char configuration[] =
    "alternatives ld.so.cache ld-musl-* resolv.conf hosts nsswitch.conf services protocols "
    "localtime os-release ssl/certs ssl/*.pem ssl/openssl.cnf ca-certificates/extracted "
    "pki/ca-trust pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf crypto-policies "
    "ssh/ssh_known_hosts fonts chromium chromium.d terminfo mime.types java-* claude-code codex";

static int reports[2]; /* bwrap writes an exit code here only if the command began */

void bwrap_show_system(struct view *view)
{
	autostrings struct strings paths = {0};
	strings_split(&paths, system_paths, " ");
	for (size_t i = 0; i < paths.count; i++)
		installation_reveal_path(view, paths.items[i]);
	view_add(view, SIGHT_SCRATCH, "/tmp");
}

static void add_configuration(struct strings *argv)
{
	autostrings struct strings patterns = {0};
	strings_split(&patterns, configuration, " ");
	for (size_t i = 0; i < patterns.count; i++) {
		autofree char *pattern = format("/etc/%s", patterns.items[i]);
		glob_t found = {0};
		glob(pattern, 0, NULL, &found);
		for (size_t n = 0; n < found.gl_pathc; n++)
			strings_add(argv, "--ro-bind-try", found.gl_pathv[n], found.gl_pathv[n]);
		globfree(&found);
	}
}

/* By descriptor, so that what is mounted is what was judged. */
static void add_contested(struct strings *argv, const struct view_entry *entry)
{
	char opened[PATH_MAX] = "";
	int fd = open(entry->path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	autofree char *link = format("/proc/self/fd/%d", fd);
	if (fd < 0)
		die(EX_TEMPFAIL, "cannot mount %s: %s", entry->path, strerror(errno));
	if (readlink(link, opened, sizeof opened - 1) < 0 || !text_equal(opened, entry->path))
		die(EX_TEMPFAIL, "cannot mount %s: it has just been moved", entry->path);
	strings_add(argv, entry->sight == SIGHT_READ ? "--ro-bind-fd" : "--bind-fd", path_base(link),
	            entry->path);
}

static void add_entry(struct strings *argv, struct strings *sealed, const struct view_entry *entry)
{
	const char *path = entry->path;
	char target[PATH_MAX] = "";
	switch (entry->sight) {
	case SIGHT_LINK:
		if (readlink(path, target, sizeof target - 1) > 0)
			strings_add(argv, "--symlink", target, path);
		break;
	case SIGHT_READ:
	case SIGHT_WRITE:
		if (entry->contested)
			add_contested(argv, entry);
		else
			strings_add(argv, entry->sight == SIGHT_READ ? "--ro-bind" : "--bind", path, path);
		break;
	case SIGHT_SCRATCH:
		strings_add(argv, "--tmpfs", path);
		break;
	case SIGHT_HIDDEN:
		if (path_is_directory(path)) {
			strings_add(argv, "--tmpfs", path);
			strings_add(sealed, "--remount-ro", path);
		} else {
			strings_add(argv, "--ro-bind", "/dev/null", path);
		}
	}
}

/* To the kernel root's agent is still root, and that alone lets it write these. */
static void seal_kernel_settings(struct strings *argv)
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
	autostrings struct strings sealed = {0}; /* once all below them is in place */
	autofree char *users = sandbox_account_file(sandbox, "passwd");
	autofree char *groups = sandbox_account_file(sandbox, "group");
	if (!pipe_open(reports))
		die(EX_OSERR, "cannot make a pipe: %s", strerror(errno));
	fd_never_block(reports[0]);
	fcntl(reports[1], F_SETFD, 0);
	launch->kind = LAUNCH_BWRAP;
	launch->variables = sandbox->variables;

	strings_add(argv, sandbox->runtime_path, "--json-status-fd");
	strings_take(argv, format("%d", reports[1]));
	strings_add(argv, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
	            "--unshare-cgroup-try", "--cap-drop", "ALL", "--die-with-parent", "--new-session");
	if (!getuid())
		strings_add(argv, "--uid", TEXT_OF(AGENT_ID), "--gid", TEXT_OF(AGENT_ID));
	strings_add(argv, "--dev", "/dev"); /* first, as a home may be in /dev/shm */
	for (size_t i = 0; i < view->count; i++)
		add_entry(argv, &sealed, view->entries + i);
	add_configuration(argv);
	strings_add(argv, "--ro-bind", users, "/etc/passwd", "--ro-bind", groups, "/etc/group");
	strings_add(argv, "--proc", "/proc", "--chdir", sandbox->directory);
	if (!getuid())
		seal_kernel_settings(argv);
	strings_add(&sealed, "--remount-ro", "/", "--");
	strings_add_all(argv, (const char *const *)sealed.items);

	/* Taking the terminal inside keeps ^C away from bwrap itself. */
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

const char *bwrap_failure(int status)
{
	autobuf struct buf report = {0};
	fd_read(reports[0], &report, PIPE_BUF);
	if (status != 1 || strstr(buf_text(&report), "exit-code"))
		return NULL;
	if (kernel_says("kernel/apparmor_restrict_unprivileged_userns", "1"))
		return "AppArmor limits user namespaces here, as on Ubuntu. CAVEATS in claw-sandbox(1) "
		       "has the profile that lets bwrap use them";
	if (kernel_says("kernel/unprivileged_userns_clone", "0"))
		return "it needs user namespaces: run sysctl kernel.unprivileged_userns_clone=1 as root";
	if (kernel_says("user/max_user_namespaces", "0"))
		return "it needs user namespaces: run sysctl user.max_user_namespaces=10000 as root";
	return "if it may not make namespaces, as in most containers, set sandbox.runtime to another "
	       "runtime, or to none to give the agent all your rights";
}
