/* The settings as a tree. Private to this folder. Each *error is the caller's to free. */
#pragma once

#include "store/settings/schema.h"

/* Each returns the settings that were given, checked and in normal form, or NULL. Caller frees. */
cJSON *document_parse(const char *text, size_t length, char **error);
cJSON *document_read(const char *path, char **error); /* a missing file is an empty one */
cJSON *document_check(const cJSON *given, char **error);

/* The error for it, with the most similar key or group. Caller frees. */
char *document_unknown_key(const char *key);

/* Adds the variables and the defaults. */
bool document_complete(cJSON *document, char **error);

void document_put(cJSON *document, const char *key, cJSON *value); /* takes `value` over */
