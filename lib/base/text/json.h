/* Helpers over cJSON. A `path` is keys joined by dots, and a NULL object has no members. */
#pragma once

#include "base/text/mem.h"

#include <cjson/cJSON.h>

#define autojson __attribute__((cleanup(json_free_indirect)))
void json_free_indirect(cJSON **value);

#define json_each(item, parent)                                                                    \
	for (cJSON * (item) = json_first(parent); (item); (item) = (item)->next)
cJSON *json_first(const cJSON *parent);

/* The same, for a loop that may json_remove its item. */
#define json_each_removable(item, parent)                                                          \
	for (cJSON * (item) = json_first(parent), *after_##item;                                       \
	     (item) && (after_##item = (item)->next, true); (item) = after_##item)
void json_remove(cJSON *parent, cJSON *item);           /* and frees it */
void json_insert(cJSON *array, int index, cJSON *item); /* `array` then owns it */

/*
 * Parses one value. A BOM is skipped; bad UTF-8, NULs and lone surrogates become U+FFFD; an integer
 * too long for a double becomes a string. On failure *line, if given, says where. Caller frees.
 */
cJSON *json_parse(const char *text, size_t length, int *line);

/* For what a person wrote: it refuses bad UTF-8, and *error has the line and the cause. */
cJSON *json_parse_written(const char *text, size_t length, char **error); /* caller frees both */

char *json_print(const cJSON *value); /* one line; caller frees */
bool json_puts(const cJSON *value);   /* that line on stdout, flushed; false, with errno */

/*
 * Builds a value: json_make("{type: user, ids: [%d, %s], ok: true}", 1, text). Other bare words are
 * strings. It takes %s, %d, %lld, %f, and %p for a cJSON that the result then owns. A NULL %s or
 * %p is left out, with its key. Caller frees.
 */
cJSON *json_make(const char *template, ...) PRINTF(1);
cJSON *json_copy(const cJSON *value); /* NULL stays NULL; caller frees */

/* What these return is borrowed from `object`. */
cJSON *json_get(const cJSON *object, const char *path);
cJSON *json_member(const cJSON *object, const char *key);       /* for a key that may have a dot */
const char *json_string(const cJSON *object, const char *path); /* or NULL */
const char *json_text(const cJSON *object, const char *path);   /* or "" */

double json_number(const cJSON *object, const char *path); /* or 0 */
long long json_integer(const cJSON *object, const char *path);
bool json_true(const cJSON *object, const char *path);
bool json_is(const cJSON *object, const char *path, const char *text);
bool json_has(const cJSON *array, const char *text);
char *json_id(const cJSON *value); /* a string or an integer as text, else NULL; caller frees */

/* These take a plain key. A NULL value removes it. */
void json_set(cJSON *object, const char *key, cJSON *value); /* `object` then owns `value` */
void json_set_string(cJSON *object, const char *key, const char *text);
void json_set_number(cJSON *object, const char *key, double number);
void json_add_number(cJSON *object, const char *key, double amount); /* to its value, or to 0 */
void json_append(cJSON *object, const char *key, cJSON *item); /* to its array, or a new one */
