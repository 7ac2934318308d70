/* Growing strings and lists of strings. Both start as {0}. */
#pragma once

#include "base/text/mem.h"

struct buf {
	char *data; /* NUL-terminated, or NULL before the first addition */
	size_t length, capacity;
};

#define autobuf __attribute__((cleanup(buf_free)))
void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_printf(struct buf *buf, const char *template, ...) PRINTF(2);
void buf_paragraph(struct buf *buf, const char *text); /* adds it after a blank line, if needed */
void buf_shift(struct buf *buf, size_t length);        /* removes the first `length` bytes */
const char *buf_text(const struct buf *buf);           /* borrowed, never NULL */
char *buf_take(struct buf *buf);                       /* caller frees; leaves `buf` empty */
void buf_free(struct buf *buf);

struct strings {
	char **items; /* NULL-terminated like argv, or NULL before the first addition */
	size_t count;
};

#define autostrings __attribute__((cleanup(strings_free)))
void strings_take(struct strings *list, char *text); /* the list then owns `text` */
void strings_add_all(struct strings *list, const char *const texts[]); /* copies, up to a NULL */
#define strings_add(list, ...) strings_add_all(list, (const char *const[]){__VA_ARGS__, NULL})
void strings_add_once(struct strings *list, const char *text); /* unless it is there, or NULL */
void strings_split(struct strings *list, const char *text, const char *separators);
bool strings_have(const struct strings *list, const char *text);
char *strings_join(const struct strings *list, const char *separator); /* caller frees */
void strings_sort(struct strings *list);
bool strings_sorted_have(const struct strings *sorted, const char *text);
void strings_free(struct strings *list);
