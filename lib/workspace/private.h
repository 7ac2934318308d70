/*
 * Files in the private home and the request queue, which the agent can write. No link is followed:
 * to write, one that is in the way is replaced. Failure is false or NULL, with errno.
 */
#pragma once

#include <stdbool.h>

bool private_make(const char *base, const char *directory);
bool private_is_empty(const char *base, const char *directory);
bool private_has(const char *base, const char *file);
char *private_text(const char *base, const char *file); /* trimmed; caller frees */
bool private_write(const char *base, const char *file, const char *text); /* NULL removes it */
