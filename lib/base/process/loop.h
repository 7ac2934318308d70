/* The one event loop: it sleeps in poll(2) until a descriptor, a timer or a signal needs it. */
#pragma once

#include "base/process/clock.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>

typedef void callback(void *context);

/* A descriptor has one watcher. Even with no `events`, it is called on an error or a hang-up. */
void loop_watch(int fd, short events, void (*ready)(void *context, short events), void *context);
void loop_forget(int fd);
void loop_unref(int fd); /* its watcher waits for no work in progress, so the loop can be idle */

/* `handle` runs in the loop, not in the signal handler. */
void loop_on_signal(int number, void (*handle)(void));
void loop_on_stop(void (*handle)(void)); /* TERM, INT and HUP */

/* Starts as {0}. It must be stopped before its memory is freed. */
struct timer {
	bool running;
	long long due;
	callback *fire;
	void *context;
	struct timer *next;
};

void timer_start(struct timer *timer, long long delay, callback *fire, void *context);
void timer_stop(struct timer *timer);

/*
 * Calls `fire` after `delay` with no event, no timer, no watcher but those of loop_unref, and
 * `is_idle` true. A program has one such call, and a `delay` of 0 cancels it.
 */
void loop_on_idle(long long delay, bool (*is_idle)(void), void (*fire)(void));

int loop_run(void); /* runs until loop_exit, and returns the first status given to that */
void loop_exit(int status);
void loop_exit_with_stdin(void); /* with status 0, once stdin ends or has anything to read */

/* pipe(2), closed on exec. */
bool pipe_open(int ends[2]);
void fd_set_nonblocking(int fd);
