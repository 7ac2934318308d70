/* Opening files in a directory that an agent can change at any moment. */
#pragma once

#include <stdbool.h>

/* As workspace_open, from a descriptor. With O_DIRECTORY it opens a directory instead. */
int beneath_openat(int directory, const char *relative, int flags);
int beneath_open(const char *directory, const char *relative, int flags);

/* Removes a file that could not be filled. False, and keeps errno. */
bool beneath_discard(const char *directory, const char *relative);

const char *beneath_error(int error); /* strerror, in words that fit these refusals */

bool beneath_make_directory(const char *base, const char *directory);
bool beneath_is_empty(const char *base, const char *directory);
bool beneath_exists(const char *base, const char *file);
char *beneath_read(const char *base, const char *file); /* trimmed; caller frees */
bool beneath_write(const char *base, const char *file, const char *text); /* NULL removes it */
