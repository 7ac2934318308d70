/* The session's model and effort. */
#pragma once

#include "base/text/json.h"

void choices_open(const cJSON *result, bool is_new); /* the result of the call that opened it */
void choices_update(const cJSON *holder);            /* anything that may have configOptions */
void choices_report_models(void);
bool choices_have_no_model(void); /* it has a list of models, and that is empty */

/* Sets what agent_request wants, or else the agent's own defaults, and then calls `then`. */
void choices_apply(void (*then)(void));
