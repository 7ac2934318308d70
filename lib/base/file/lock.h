/*
 * flock(2) on a file or a directory, which the kernel releases when its holder dies. A holder locks
 * exclusively. A process that only checks for a holder takes a shared lock for a moment.
 */
#pragma once

#include "base/process/loop.h"

int lock_open(const char *path); /* a descriptor, not yet locked, or -1; creates a missing file */
int lock_wait(const char *path); /* opens and locks; it blocks, so use it for short-lived locks */
bool lock_try(int fd);           /* false if another process holds it */
bool lock_peek(int fd);          /* true if none does, and then none can until lock_release */
void lock_release(int fd);
bool lock_held(const char *path);

/* Calls `acquired` from the loop once the lock is ours. `fd` must stay open until then. */
void lock_await(int fd, callback *acquired, void *context);
