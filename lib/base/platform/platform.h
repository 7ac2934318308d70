/* All that differs between Linux, macOS and the BSDs is in this folder. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

bool platform_sync(int fd);                             /* as far as the medium, not its cache */
long long platform_modified(const struct stat *status); /* in microseconds since 1970 */
long long platform_changed(const struct stat *status);  /* the inode, likewise */
void platform_end_with_parent(void);                    /* SIGTERM, where the system offers it */

enum writers {
	WRITERS_NONE,
	WRITERS_SOME,
	WRITERS_UNKNOWN,
};

enum writers platform_writers(int fd); /* who has the file open; `fd` is only for reading */

/* Readable at a time by the wall clock, even across a suspend, and when that clock is set. */
int platform_alarm_open(void);                   /* a descriptor, or -1 if there is no such thing */
void platform_alarm_set(int alarm, time_t when); /* or 0 for never; it is unreadable again */

/* Directory events, from inotify, dnotify or kqueue. A process opens them once. */
struct platform_event {
	int watch;        /* or -1 for all of them */
	const char *name; /* or NULL when the system does not say */
	bool finished;    /* renamed into place or closed by its writer, not merely created */
};

int platform_events_open(void);                             /* a descriptor to poll, or -1 */
int platform_events_add(int events, const char *directory); /* a watch, or -1 */
void platform_events_read(int events, void (*each)(const struct platform_event *));
