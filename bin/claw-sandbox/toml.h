/* TOML, read into JSON and written from it. Comments are lost, and a date becomes a string. */
#pragma once

#include "base/text/json.h"

#define TOML_DEPTH_MAX 64

cJSON *toml_parse(const char *text); /* NULL if it is not valid; caller frees */

/* One line for each top-level key, so more lines or tables can be appended. Caller frees. */
char *toml_print(const cJSON *table);
