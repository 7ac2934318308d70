/* Answers the agent's session/request_permission. */
#pragma once

#include "base/text/json.h"

extern bool permission_cancelled; /* the prompt is being cancelled, and so is each request */
extern bool permission_refused;   /* a request in this prompt was refused */

void permission_request(const cJSON *line);

/*
 * A refusal cannot carry a reason. So one that has a reason cancels the prompt, and this returns
 * the text for another. Otherwise NULL. Caller frees.
 */
char *permission_take_reason(void);
