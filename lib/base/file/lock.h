/*
 * Ownership is an flock on a file or a directory, so the kernel ends it with its holder. An owner
 * locks exclusively, and whoever only looks takes a shared lock for a moment.
 */
#pragma once

#include "base/process/loop.h"

int lock_open(const char *path); /* a descriptor, or -1; a missing file is created */
int lock_wait(const char *path); /* likewise, once it is ours: for a lock that is held briefly */
bool lock_try(int fd);           /* false if it has another owner */
bool lock_peek(int fd);          /* true if it has none, and none can come until lock_release */
void lock_release(int fd);
bool lock_held(const char *path);

/* Calls back from the loop once the lock is ours. `fd` must stay open until then. */
void lock_await(int fd, callback *acquired, void *context);
