#include "base/process/loop.h"

#include "base/log.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

struct watcher {
	void (*ready)(void *context, short events);
	void *context;
	bool unreferenced;
};

/* Both are indexed by descriptor; poll skips the entries whose fd is -1. */
static struct pollfd *polled;
static struct watcher *watchers;
static int slots;

static struct timer *timers; /* soonest first */
static void (*signal_handlers[NSIG])(void);
static int signal_pipe[2] = {-1, -1};
static int exit_status = -1;

static struct idle_call {
	long long delay;
	bool (*is_idle)(void);
	void (*fire)(void);
} idle_call;

bool pipe_open(int ends[2])
{
	return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
	       fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

void fd_set_nonblocking(int fd)
{
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void loop_watch(int fd, short events, void (*ready)(void *context, short events), void *context)
{
	if (fd >= slots) {
		polled = xrealloc(polled, (size_t)(fd + 1) * sizeof *polled);
		watchers = xrealloc(watchers, (size_t)(fd + 1) * sizeof *watchers);
		while (slots <= fd)
			polled[slots++] = (struct pollfd){.fd = -1};
	}
	polled[fd] = (struct pollfd){.fd = fd, .events = events};
	watchers[fd] = (struct watcher){.ready = ready, .context = context};
}

void loop_forget(int fd)
{
	if (fd >= 0 && fd < slots)
		polled[fd] = (struct pollfd){.fd = -1};
}

void loop_unref(int fd)
{
	watchers[fd].unreferenced = true;
}

static void catch_signal(int number)
{
	int saved = errno;
	unsigned char byte = (unsigned char)number;
	(void)!write(signal_pipe[1], &byte, 1);
	errno = saved;
}

static void handle_signals(void *context, short events)
{
	unsigned char number;
	while (read(signal_pipe[0], &number, 1) == 1)
		signal_handlers[number]();
}

void loop_on_signal(int number, void (*handle)(void))
{
	if (signal_pipe[0] < 0) {
		if (!pipe_open(signal_pipe))
			die(EX_OSERR, "cannot make a pipe: %s", strerror(errno));
		fd_set_nonblocking(signal_pipe[0]);
		fd_set_nonblocking(signal_pipe[1]);
		loop_watch(signal_pipe[0], POLLIN, handle_signals, NULL);
		loop_unref(signal_pipe[0]);
	}
	signal_handlers[number] = handle;
	sigaction(number, &(struct sigaction){.sa_handler = catch_signal, .sa_flags = SA_RESTART},
	          NULL);
}

void loop_on_stop(void (*handle)(void))
{
	struct sigaction hangup;
	loop_on_signal(SIGTERM, handle);
	loop_on_signal(SIGINT, handle);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
		loop_on_signal(SIGHUP, handle);
}

void timer_stop(struct timer *timer)
{
	if (!timer->running)
		return;
	struct timer **link = &timers;
	while (*link != timer)
		link = &(*link)->next;
	*link = timer->next;
	timer->running = false;
}

void timer_start(struct timer *timer, long long delay, callback *fire, void *context)
{
	timer_stop(timer);
	long long due = clock_steady() + delay + (delay > 0); /* the clock rounds down */
	struct timer **link = &timers;
	while (*link && (*link)->due <= due)
		link = &(*link)->next;
	*timer = (struct timer){true, due, fire, context, *link};
	*link = timer;
}

static int time_to_sleep(void)
{
	if (!timers)
		return -1;
	long long left = timers->due - clock_steady();
	return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

void loop_on_idle(long long delay, bool (*is_idle)(void), void (*fire)(void))
{
	idle_call = (struct idle_call){delay, is_idle, fire};
}

static bool has_nothing_to_do(void)
{
	for (int fd = 0; fd < slots; fd++)
		if (polled[fd].fd >= 0 && !watchers[fd].unreferenced)
			return false;
	return !timers && idle_call.is_idle();
}

int loop_run(void)
{
	while (exit_status < 0) {
		bool idle = idle_call.delay && has_nothing_to_do();
		int ready = poll(polled, (nfds_t)slots, idle ? (int)idle_call.delay : time_to_sleep());
		if (ready < 0 && errno != EINTR)
			die(EX_OSERR, "cannot poll: %s", strerror(errno));
		if (idle && !ready)
			idle_call.fire();
		for (int fd = 0; ready > 0 && fd < slots && exit_status < 0; fd++)
			if (polled[fd].revents)
				watchers[fd].ready(watchers[fd].context, polled[fd].revents);
		/* One timer a round, so that one which restarts itself cannot starve the rest. */
		if (exit_status < 0 && time_to_sleep() == 0) {
			struct timer *due = timers;
			timer_stop(due);
			due->fire(due->context);
		}
	}
	int status = exit_status;
	exit_status = -1;
	return status;
}

void loop_exit(int status)
{
	if (exit_status < 0)
		exit_status = status;
}

static void stdin_ended(void *context, short events)
{
	loop_exit(EX_OK);
}

void loop_exit_with_stdin(void)
{
	loop_watch(STDIN_FILENO, POLLIN, stdin_ended, NULL);
}
