#include "reaper.h"

#include "base/log.h"
#include "base/platform/confine.h"
#include "base/platform/platform.h"
#include "base/process/child.h"
#include "base/process/loop.h"
#include "guest_limits.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE (2 * SECOND) /* within the 5 seconds that the driver gives claw-sandbox */
#define KILL_INTERVAL 50

extern char **environ;

static const struct launch *launch;
static pid_t runtime;
static int status = -1, control;
static bool ending;
static struct timer deadline;

static _Noreturn void exec_clean(char *const argv[])
{
	sigset_t nothing;
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&nothing);
	sigprocmask(SIG_SETMASK, &nothing, NULL);
	struct strings variables = {0};
	json_each (variable, launch->variables)
		strings_take(&variables, format("%s=%s", variable->string, variable->valuestring));
	environ = variables.items;
	execvp(argv[0], argv);
	log_warn("cannot run %s: %s", argv[0], strerror(errno));
	_exit(127);
}

static _Noreturn void exec_runtime(void)
{
	setsid();
	platform_end_with_parent();
	guest_limits_lower_priority();
	for (int fd = 0; launch->terminal && fd <= STDERR_FILENO; fd++)
		if (isatty(fd))
			dup2(launch->terminal, fd);
	if (launch->descriptor_3) {
		dup2(launch->descriptor_3, 3);
		fcntl(3, F_SETFD, 0);
	}
	if (launch->kind == LAUNCH_BWRAP)
		platform_block_abstract_sockets();
	else if (launch->terminal)
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	exec_clean(launch->argv.items);
}

static void remove_container(void)
{
	pid_t pid = fork();
	if (pid == 0) {
		int nowhere = open("/dev/null", O_WRONLY);
		dup2(nowhere, STDOUT_FILENO);
		dup2(nowhere, STDERR_FILENO);
		exec_clean(launch->removal.items);
	}
	waitpid(pid, NULL, 0);
}

static void signal_all(int number)
{
	if (launch->kind == LAUNCH_BWRAP && number == SIGTERM) {
		platform_signal_grandchildren(number); /* if bwrap itself ended, they would get KILL */
		return;
	}
	kill(-runtime, number);
	if (launch->kind != LAUNCH_CONTAINER)
		platform_signal_descendants(number);
}

/* Repeats, since a process may fork while it is being killed. */
static void kill_all(void *context)
{
	signal_all(SIGKILL);
	timer_start(&deadline, KILL_INTERVAL, kill_all, NULL);
}

static void terminate(void)
{
	if (ending)
		return;
	ending = true;
	loop_forget(control);
	signal_all(SIGTERM);
	timer_start(&deadline, GRACE, kill_all, NULL);
}

static void over_limit(void *context)
{
	ending = true;
	loop_forget(control);
	kill_all(NULL);
}

static void monitor_gone(void *context, short events)
{
	terminate();
}

static void reap(void)
{
	int how;
	pid_t pid;
	while ((pid = waitpid(-1, &how, WNOHANG)) > 0)
		if (pid == runtime)
			status = child_status(how);
	if (status < 0)
		return;
	if (pid == 0) { /* there are orphans; bwrap's are dying already */
		if (!ending)
			timer_start(&deadline, launch->kind == LAUNCH_BWRAP ? KILL_INTERVAL : 0, kill_all,
			            NULL);
		return;
	}
	kill(-runtime, SIGKILL);
	if (launch->removal.count && (ending || status > 128))
		remove_container();
	guest_limits_finish();
	_exit(status);
}

static _Noreturn void run_reaper(void)
{
	sigset_t all, before; /* our handlers must not run in the runtime */
	setsid();
	/* A container engine's monitors are meant to outlive its client. */
	if (launch->kind != LAUNCH_CONTAINER)
		platform_adopt_orphans();
	loop_on_signal(SIGCHLD, reap);
	loop_on_stop(terminate);
	loop_watch(control, POLLIN, monitor_gone, NULL);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	if ((runtime = fork()) == 0)
		exec_runtime();
	if (runtime < 0)
		die(EX_OSERR, "cannot fork: %s", strerror(errno));
	sigprocmask(SIG_SETMASK, &before, NULL);
	guest_limits_watch(over_limit);
	_exit(loop_run());
}

pid_t reaper_start(const struct launch *plan, int *monitors_end)
{
	int ends[2];
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ? -1 : fork();
	if (pid < 0)
		die(EX_OSERR, "cannot fork: %s", strerror(errno));
	close(ends[pid > 0]);
	control = *monitors_end = ends[pid == 0];
	fcntl(control, F_SETFD, FD_CLOEXEC);
	launch = plan;
	if (pid == 0)
		run_reaper();
	return pid;
}
