/* Some agents retry a bad key for minutes, or a dead network for ever. This sets them a limit. */
#pragma once

#include "base/text/json.h"

/* `retry` is an event's {cause, reason, delay}. */
bool retries_allow(const cJSON *retry); /* counts it; false if the agent must be stopped */
long long retries_reset_time(const cJSON *retry); /* when the usage limit ends, or 0 if unknown */
void retries_forget(void);                        /* the agent has made progress */
