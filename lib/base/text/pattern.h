#pragma once

#include <stdbool.h>

/* Whether any of `patterns`, as in the shell and with spaces between, matches. NULL holds none. */
bool text_matches(const char *text, const char *patterns);
