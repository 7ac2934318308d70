/* The keys of an agent's manifest. */
#pragma once

#include "base/text/json.h"

/* Exits at an unknown key, as a misspelt one could let a secret into a sandbox. */
void driver_keys_check(const char *path, const cJSON *manifest);
