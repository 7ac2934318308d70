/* The request that a driver gets for a turn. */
#pragma once

#include "agent_choice.h"
#include "workspace/session.h"

/*
 * Also saves the record's files in the workspace. If one cannot be saved, `uploadError` says why,
 * and the request must not be sent. Caller frees.
 */
cJSON *prompt_new(const cJSON *record, const struct grant *grant, const struct agent_choice *agent);

/*
 * Adds the session, the time, the speaker and the output of `!` commands. Adds the memory files too
 * if they have changed since this session last got them, which its `info` records.
 */
void prompt_add_context(cJSON *prompt, const cJSON *record, const struct grant *grant,
                        const struct session *session, cJSON *info);

void prompt_resend_memory(cJSON *info); /* in the next turn, as the agent may not have it */

/* Call when the turn has been answered, so that the same shell output is not sent again. */
void prompt_delivered(const cJSON *prompt, const cJSON *record, const char *workspace);
