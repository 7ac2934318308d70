/* What the owner can do about an agent's failure. */
#pragma once

#include "base/text/json.h"

char *advice_for(const cJSON *manifest, const char *cause); /* or NULL; caller frees */
