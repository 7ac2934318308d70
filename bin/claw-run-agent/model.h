#pragma once

#include "base/text/json.h"

/* Sets a prompt's "model" and "effort". `wanted` is a model, a preset, "auto", or NULL for the
 * setting. */
void model_choose(cJSON *prompt, const char *provider, const char *wanted);
