/* Carries an agent's question to the owner, and the answer back. No answer in time means no. */
#pragma once

#include "driver_process.h"

/* Asks in the chat of the `last` message if the owner is there, or else in the owner's own chat. */
void approval_ask(struct driver_process *driver, const cJSON *event, const char *workspace,
                  const cJSON *last, bool owner_present);

/* Closes the driver's question with this id, or with NULL all of them. */
void approvals_cancel(const struct driver_process *driver, const char *id);
