/* Chooses the "model" and "effort" of a prompt. */
#pragma once

#include "base/text/json.h"

/* `wanted` is a model, a preset, "auto", or NULL for the setting. */
void model_choose(cJSON *prompt, const char *provider, const char *wanted);
