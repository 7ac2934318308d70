#pragma once

#include <stdbool.h>

/* Whether a name is hidden, or is that of a backup, a temporary file or a partial download. */
bool file_is_leftover(const char *name);
