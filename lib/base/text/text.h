/* Tests on strings, and safe forms of untrusted ones. */
#pragma once

#include "base/text/buf.h"

#include <string.h>

#define TEXT_SPACE " \t\r\n"
#define TEXT_DIGITS "0123456789"

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts(const char *text, const char *start);
bool text_ends(const char *text, const char *end);
bool text_blank(const char *text);
bool text_blank_bytes(const char *bytes, size_t length); /* a NUL is blank too */
bool text_in(const char *word, const char *words);       /* `words` is separated by spaces */
bool text_is_name(const char *text); /* 1 to 100 of A-Za-z0-9._- that start with neither . nor - */
size_t text_distance(const char *a, const char *b); /* the edit distance */
uint64_t text_hash(const char *text);               /* stable, not cryptographic */

/* ASCII only, whatever the locale. */
static inline bool text_is_alnum(char c)
{
	return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

char *text_trim(char *text);       /* in place */
char *text_lower(char *text);      /* in place, ASCII only */
char *text_upper(char *text);      /* likewise */
char *text_unix_lines(char *text); /* in place: CRLF and CR become LF */

/* The caller frees what these return. */
char *text_digest(const char *template, ...) PRINTF(1);  /* text_hash of it, as 16 hex digits */
char *text_from_bytes(const char *bytes, size_t length); /* no BOM; bad bytes become U+FFFD */
char *text_clip(const char *text, size_t units);         /* UTF-16 units; ends in … if cut */
char *text_for_terminal(const char *text);               /* no controls but newline and tab */
char *text_one_line(const char *text);                   /* no controls at all */
char *text_file_name(const char *text);                  /* one path component, reversibly */
char *text_shell_word(const char *text);                 /* quoted for sh */
char *text_code_block(const char *text);                 /* Markdown that shows `text` as it is */
char *text_quote(const char *text, size_t units);        /* the same, after text_clip */
