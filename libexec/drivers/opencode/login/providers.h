#pragma once

#include "base/text/json.h"

#define AUTH_FILE ".local/share/opencode/auth.json"

/* Moves the key of each of opencode's providers into a route, and points `config` at those. */
void providers_route(cJSON *loan, cJSON *config);

char *referenced_file(const cJSON *loan, const char *name); /* {file:NAME}, or NULL; caller frees */
