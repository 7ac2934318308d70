/* Opening files in a directory that an agent can change at any moment. */
#pragma once

#include <stdbool.h>

/* As workspace_open, from a descriptor. With O_DIRECTORY it opens a directory instead. */
int open_beneath(int directory, const char *relative, int flags);
int open_beneath_path(const char *directory, const char *relative, int flags);

/* Removes a file that could not be filled. False, and keeps errno. */
bool discard_beneath(const char *directory, const char *relative);

const char *beneath_error(int error); /* strerror, in words that fit these refusals */
