/* What people are told about a hold. The caller frees what these return. */
#pragma once

#include "agent_choice.h"

/*
 * For a message that has met these holds, and waits, or else goes to `fallback`. The owner is told
 * once of each hold, and any other chat once that its messages wait.
 */
void hold_notify(cJSON *holds, const cJSON *record, const struct grant *grant,
                 const struct agent_choice *fallback);

char *hold_reason(const cJSON *hold, const struct grant *grant); /* fit for that sender */

/* Adds the buttons for what the owner can do about it to a reply. */
void hold_add_buttons(cJSON *reply, const cJSON *hold, bool work_waits);
