#pragma once

#include <stdbool.h>

/* Whether a name is hidden, or one that editors, downloads and writers of drafts use. */
bool file_is_leftover(const char *name);
