/* Pi's models and efforts. */
#pragma once

#include "base/text/json.h"

void models_learn_defaults(const cJSON *state, bool resumed); /* from its first get_state */
void models_set(const char *key, const char *value);          /* see driver/model.h */
void models_list(void);                                       /* serves --models and --check */
