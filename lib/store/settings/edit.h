/* Changes to settings.json. */
#pragma once

#include "base/text/json.h"

/*
 * The key of a setting, a group of them or a name in a map, from one typed in any letter case.
 * Or NULL, with *error. Caller frees both.
 */
char *settings_key(const char *typed, char **error);

enum settings_edit {
	SETTINGS_SET, /* a NULL value unsets */
	SETTINGS_ADD, /* to a list */
	SETTINGS_REMOVE,
};

/* Changes one key in the file, if the result is valid. Returns NULL, or why not; caller frees. */
char *settings_edit(enum settings_edit edit, const char *key, const cJSON *value);
