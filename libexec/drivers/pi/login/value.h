/* The values in Pi's files: text with $NAME or ${NAME} in it, or !COMMAND. */
#pragma once

#include "base/text/json.h"

struct scope {
	cJSON *loan;
	const cJSON *before; /* the loan as it came */
	const cJSON *own;    /* the `env` of the provider's entry in auth.json */
};

const char *scope_variable(const struct scope *scope, const char *name); /* or NULL */

/* The key in a variable, or NULL. The sandbox's variable then holds a placeholder. */
cJSON *scope_take_variable(const struct scope *scope, const char *name);

/* NULL if a variable in it is unset. The caller frees what these return. */
char *value_expand(const struct scope *scope, const char *value);
cJSON *value_take_key(const struct scope *scope, const char *value);
