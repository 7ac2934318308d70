#include "base/process/child.h"

#include "base/platform/platform.h"
#include "base/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ERRORS_KEPT 2000

extern char **environ;

enum {
	IN,
	OUT,
	ERR,
	REPORT, /* carries errno back if exec fails */
	PIPES
};

static struct child *children;

static void collect_output(void *context, const char *bytes, size_t length)
{
	struct child *child = context;
	child->overflowed |= child->output.length + length > CHILD_OUTPUT_MAX;
	if (child->overflowed)
		child_end(child);
	else
		buf_add(&child->output, bytes, length);
}

static void collect_errors(void *context, const char *bytes, size_t length)
{
	struct buf *errors = &((struct child *)context)->errors;
	buf_add(errors, bytes, length);
	if (errors->length > ERRORS_KEPT)
		buf_shift(errors, errors->length - ERRORS_KEPT);
}

static void pass_line(void *context, const char *line, size_t length)
{
	struct child *child = context;
	child->plan.line(child->plan.context, line, length);
}

static void finish(struct child *child)
{
	reader_finish(&child->out);
	reader_finish(&child->err);
	close(child->out.fd);
	close(child->err.fd);
	if (child->input.open || !child->input.closing)
		close(child->input.fd);
	writer_stop(&child->input);
	if (child->plan.exited)
		child->plan.exited(child->plan.context, child);
	timer_stop(&child->deadline);
	timer_stop(&child->kill_timer);
	buf_free(&child->output);
	buf_free(&child->errors);
	free(child);
}

int child_status(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

static void reap(void)
{
	for (struct child **link = &children; *link;) {
		struct child *child = *link;
		int status;
		if (waitpid(child->pid, &status, WNOHANG) <= 0) {
			link = &child->next;
			continue;
		}
		if (child->ending) /* the rest of its process group has already had TERM */
			kill(-child->pid, SIGKILL);
		child->status = child_status(status);
		child->pid = 0;
		*link = child->next;
		finish(child);
		link = &children;
	}
}

/* Built before the fork, after which a threaded program may not allocate. */
static struct strings environment_for(const struct child_plan *plan)
{
	struct strings chosen = {0};
	for (char **old = environ; !plan->clean_environment && *old; old++) {
		size_t length = strcspn(*old, "=");
		bool overridden = false;
		for (char *const *given = plan->variables; given && *given; given++)
			overridden |= strcspn(*given, "=") == length && strncmp(*given, *old, length) == 0;
		if (!overridden)
			strings_add(&chosen, *old);
	}
	for (char *const *given = plan->variables; given && *given; given++)
		if (strchr(*given, '='))
			strings_add(&chosen, *given);
	return chosen;
}

static _Noreturn void exec_child(const struct child_plan *plan, int pipes[PIPES][2],
                                 char **variables)
{
	static char *none[] = {NULL};
	sigset_t nothing;
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&nothing);
	sigprocmask(SIG_SETMASK, &nothing, NULL);
	setsid();
	if (!plan->outlives_us)
		platform_end_with_parent();
	dup2(pipes[IN][0], STDIN_FILENO);
	if (!plan->shares_output) {
		dup2(pipes[OUT][1], STDOUT_FILENO);
		dup2(pipes[ERR][1], STDERR_FILENO);
	}
	if (plan->keep_fd) {
		dup2(plan->keep_fd, 3);
		fcntl(3, F_SETFD, 0);
	}
	environ = variables ? variables : none;
	if (!plan->directory || chdir(plan->directory) == 0)
		execvp(plan->argv[0], plan->argv);
	(void)!write(pipes[REPORT][1], &errno, sizeof errno);
	_exit(127);
}

/* The child's pid, or -1 with errno. Either way the child's ends of the pipes are closed. */
static pid_t spawn(const struct child_plan *plan, int pipes[PIPES][2])
{
	autostrings struct strings variables = environment_for(plan);
	bool piped = true;
	for (int i = 0; i < PIPES && piped; i++)
		piped = pipe_open(pipes[i]);

	sigset_t all, before; /* our handlers must not run in the child */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t pid = piped ? fork() : -1;
	if (pid == 0)
		exec_child(plan, pipes, variables.items);
	int error = errno;
	sigprocmask(SIG_SETMASK, &before, NULL);

	for (int i = 0; i < PIPES; i++)
		close(pipes[i][i != IN]);
	if (pid > 0 && read(pipes[REPORT][0], &error, sizeof error) > 0) {
		waitpid(pid, NULL, 0);
		pid = -1;
	}
	close(pipes[REPORT][0]);
	for (int i = 0; i < REPORT && pid < 0; i++)
		close(pipes[i][i == IN]);
	errno = error;
	return pid;
}

struct child *child_start(const struct child_plan *plan)
{
	int pipes[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
	loop_on_signal(SIGCHLD, reap);
	pid_t pid = spawn(plan, pipes);
	if (pid < 0)
		return NULL;

	struct child *child = xcalloc(sizeof *child);
	*child = (struct child){
	    .pid = pid,
	    .plan = *plan,
	    .out = {.line = plan->line ? pass_line : NULL, .bytes = collect_output, .context = child},
	    .err = {.bytes = collect_errors, .context = child},
	    .next = children,
	};
	children = child;
	for (int i = 0; i < REPORT; i++)
		fd_set_nonblocking(pipes[i][i == IN]);
	writer_start(&child->input, pipes[IN][1]);
	reader_start(&child->out, pipes[OUT][0]);
	reader_start(&child->err, pipes[ERR][0]);
	return child;
}

static void kill_group(void *context)
{
	kill(-((struct child *)context)->pid, SIGKILL);
}

void child_end(struct child *child)
{
	if (child->ending || !child->pid)
		return;
	child->ending = true;
	kill(-child->pid, SIGTERM);
	timer_start(&child->kill_timer, child->plan.grace ? child->plan.grace : SECOND, kill_group,
	            child);
}

static void time_out(void *context)
{
	struct child *child = context;
	child->timed_out = true;
	child_end(child);
}

void child_end_after(struct child *child, long long limit)
{
	child->time_limit = limit;
	if (limit)
		timer_start(&child->deadline, limit, time_out, child);
}

char *child_failure(const struct child *child)
{
	if (child->overflowed)
		return format("it printed more than the limit of %zu MiB", CHILD_OUTPUT_MAX >> 20);
	autofree char *errors =
	    text_trim(text_from_bytes(buf_text(&child->errors), child->errors.length));
	if (child->timed_out) {
		autofree char *limit = clock_span(child->time_limit);
		return format("it was stopped after %s%s%s", limit, *errors ? ": " : "", errors);
	}
	return format("%s %d%s%s", child->status > 128 ? "killed by signal" : "exit status",
	              child->status > 128 ? child->status - 128 : child->status, *errors ? ": " : "",
	              errors);
}
