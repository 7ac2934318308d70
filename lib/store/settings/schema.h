/* Which settings exist, and what each may hold. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

enum setting_type {
	SETTING_TEXT,
	SETTING_PATH,
	SETTING_URL,
	SETTING_SECRET,
	SETTING_COUNT, /* a whole number, 0 or more */
	SETTING_IDS,   /* a list; in a variable or a string, separated by commas */
	SETTING_WORDS, /* a list; in a string, separated by spaces */
	SETTING_MAP,   /* names to texts */
	SETTING_CHOICE,
	SETTING_ZONE,
	SETTING_PROVIDER, /* the name of a driver */
	SETTING_CHANNELS, /* a list of the names of channels, separated like ids */
};

struct setting {
	const char *key;
	enum setting_type type;
	const char *default_value, *choices;
	const char *variable;       /* of the environment, which overrides the file */
	long long variable_divisor; /* for a variable in smaller units than the setting */
	struct setting *next;
};

/* Adds the settings of any driver that the user has added. Rows are never moved or removed. */
void schema_refresh(void);

const struct setting *schema_first(void);
struct setting *schema_find(const char *key); /* or NULL */
bool schema_is_group(const char *key);        /* other keys start with it and a dot */
char *schema_providers(void); /* shipped and the user's own, separated by spaces; caller frees */

/* A typed provider's name in its normal form. There may be no such provider. Caller frees. */
char *schema_provider(const char *typed, size_t length);

/* `value` in its normal form, or NULL with *error. Caller frees both. */
cJSON *schema_coerce(const struct setting *row, const cJSON *value, char **error);
