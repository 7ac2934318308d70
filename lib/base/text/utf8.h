/* Decoding UTF-8, and measuring it as the chat platforms do: in UTF-16 units. */
#pragma once

#include "base/text/buf.h"

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"
#define UTF8_BOM "\xEF\xBB\xBF"
#define NOT_UTF8 "not UTF-8; save it as UTF-8"

/* The length in bytes of the character at `text`, or 0 if it is invalid or NUL. */
size_t utf8_decode(const char *text, size_t available, uint32_t *code_point);

/* How many bytes at the start are UTF-8 text, which has no NUL. */
size_t utf8_valid_length(const char *bytes, size_t length);
bool utf8_is_valid(const char *bytes, size_t length);

/* The rest need valid text. */
size_t utf16_length(const char *text, size_t length);
size_t utf16_prefix(const char *text, size_t units); /* bytes of the longest start that fits */

/* The arguments for a %.*s that quotes the start of a text, and cuts no character. */
#define EXCERPT(text) (int)utf16_prefix(text, 60), (text)
