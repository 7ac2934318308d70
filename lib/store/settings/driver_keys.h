/* The keys of an agent's manifest. */
#pragma once

#include "base/text/json.h"

/* Exits at an unknown one: it would do nothing, even if it was to keep a secret out of a sandbox.
 */
void driver_keys_check(const char *path, const cJSON *manifest);
