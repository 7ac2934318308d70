/* The tokens that must never be written to a log or a record. */
#pragma once

#include <stddef.h>

#define SECRET_MAX 8192 /* how far beyond a cut a secret is looked for */

void secret_register(const char *secret);
char *secret_mask(char *text); /* in place: each secret becomes as many asterisks */

/* Masks and then clips, as text_clip alone could leave a part of a secret. Caller frees. */
char *secret_clip(const char *text, size_t units);

/* secret_mask for a piece of a stream. Returns how many bytes at its end may begin a secret. */
size_t secret_mask_piece(char *bytes, size_t length);
