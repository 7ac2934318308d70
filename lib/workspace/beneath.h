/*
 * Files below a directory that an agent can change at any moment: its workspace, its private home
 * or its request queue. No symbolic link is followed. Failure is -1, false or NULL, with errno.
 */
#pragma once

#include <stdbool.h>

/*
 * open(2) for a regular file, or with O_DIRECTORY a directory. O_CREAT makes the directories on the
 * way too. errno is EXDEV for a path that leads out of `base`, and ELOOP for a link.
 */
int beneath_open(const char *base, const char *relative, int flags);
int beneath_openat(int base, const char *relative, int flags);
const char *beneath_error(int error); /* strerror, with clearer words for those refusals */

bool beneath_exists(const char *base, const char *file);
bool beneath_is_empty(const char *base, const char *directory);
char *beneath_read(const char *base, const char *file); /* trimmed; caller frees */

/* These replace a link or a file that stands where they need a directory. */
bool beneath_make_directory(const char *base, const char *directory);
bool beneath_write(const char *base, const char *file, const char *text); /* NULL removes it */

/* Removes a file that could not be filled. Always false, and keeps errno. */
bool beneath_discard(const char *base, const char *file);
