/* The tokens that must never be written to a log or a record. */
#pragma once

#include <stddef.h>

void secret_register(const char *secret);
char *secret_mask(char *text); /* in place: each secret becomes as many asterisks */

/* The same for a piece of a stream. Returns how many bytes at its end may begin a secret. */
size_t secret_mask_piece(char *bytes, size_t length);
