/* Carries an agent's question to the owner, and the answer back. No answer in time means no. */
#pragma once

#include "driver_process.h"

void approval_ask(struct warm *warm, const cJSON *event);
/* `id` is the driver's for one, or NULL for all. */
void approvals_drop(struct warm *warm, const char *id);
