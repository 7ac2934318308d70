/* The rules of access. */
#pragma once

#include "access/access.h"

/* Decides by the settings as they are loaded. It logs nothing and changes nothing. */
struct grant policy_decide(const cJSON *record);

/* Logs a refusal, with the id to allow. For a grant, saves whose chat it is, if that is new. */
void policy_record(const struct grant *grant, const cJSON *record);

/* Whether the setting channels.CHANNEL.POLICY has this value. */
bool policy_is(const char *channel, const char *policy, const char *value);
