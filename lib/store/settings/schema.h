/* What a setting may hold. Private to this folder. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

enum setting_type {
	SETTING_TEXT,
	SETTING_PATH,
	SETTING_URL,
	SETTING_SECRET,
	SETTING_CHOICE,
	SETTING_PROVIDER,
	SETTING_ZONE,
	SETTING_COUNT,   /* a whole number, 0 or more */
	SETTING_IDS,     /* a list; in a variable or a string, separated by commas */
	SETTING_CHOICES, /* likewise */
	SETTING_WORDS,   /* a list; in a string, separated by spaces */
	SETTING_MAP,     /* names to texts */
};

struct setting {
	const char *key; /* a * stands for each channel, or each provider */
	enum setting_type type;
	const char *fallback, *choices;
};

struct override {
	const char *variable, *key;
	int divisor; /* for a variable in other units */
};

extern const struct setting schema[];     /* ends with a NULL key */
extern const struct override overrides[]; /* ends with a NULL variable */

/* The keys that a row stands for. */
void schema_keys(const struct setting *row, struct strings *keys);
void schema_providers(struct strings *names);

/* `value` in its normal form, or NULL with *error. Caller frees both. */
cJSON *schema_coerce(const struct setting *row, const cJSON *value, char **error);
