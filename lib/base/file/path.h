/* Paths as text: these do not look at the disk. */
#pragma once

#include <stdbool.h>

bool path_within(const char *path, const char *directory); /* or equal; both without links */

const char *path_base(const char *path); /* borrowed */
char *path_parent(const char *path);     /* caller frees */
char *path_expand(const char *path);     /* expands a leading ~; caller frees */

/* A path that is written in `file`: absolute, or from ~, or from beside the file. Caller frees. */
char *path_relative_to(const char *file, const char *path);
