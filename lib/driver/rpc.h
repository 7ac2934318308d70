/* Lines to the agent, and its replies to them. */
#pragma once

#include "base/text/json.h"

/* Each takes the message over. A call gets an id, and `replied` (or NULL) gets its reply. */
void agent_tell(cJSON *message);
void agent_call(cJSON *message, void (*replied)(const cJSON *reply));
void agent_replied(const char *id, const cJSON *reply);

/* Expects no more replies. `key` is where a call carries its id. */
void calls_reset(const char *key);
