/* All that differs between Linux, macOS and the BSDs is in this folder. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

bool platform_sync(int fd);                             /* fsync, through the drive's cache too */
long long platform_modified(const struct stat *status); /* in microseconds since 1970 */
long long platform_changed(const struct stat *status);  /* its ctime, likewise */
void platform_end_with_parent(void);                    /* get TERM when it dies; not on macOS */

enum writers {
	WRITERS_NONE,
	WRITERS_SOME,
	WRITERS_UNKNOWN,
};

enum writers platform_writers(int fd); /* whether the file is open for writing; `fd` must not be */

/* An alarm turns readable at a wall-clock time, even after a suspend, and when the clock is set. */
int platform_alarm_open(void);                   /* a descriptor, or -1 if the system has none */
void platform_alarm_set(int alarm, time_t when); /* resets it; 0 means never */

/* Directory events, from inotify, dnotify or kqueue. A process opens them once. */
struct platform_event {
	int watch;        /* or -1 for all of them */
	const char *name; /* or NULL when the system does not say */
	bool finished;    /* renamed into place or closed by its writer, not merely created */
	bool removed;     /* the directory itself was, which ends the watch */
};

int platform_events_open(void);                             /* a descriptor to poll, or -1 */
int platform_events_add(int events, const char *directory); /* a watch, or -1 */
void platform_events_read(int events, void (*each)(const struct platform_event *));
bool platform_events_can_pass(void); /* whether that descriptor would work in another process */
