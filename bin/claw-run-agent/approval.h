/* Carries an agent's question to the owner, and the answer back. No answer in time means no. */
#pragma once

#include "driver_process.h"

/*
 * Asks in the chat of the `last` message if the owner is there, or else in the owner's own chat.
 * `session` is the info of a running turn's session, which keeps what is allowed in it, or NULL.
 */
void approval_ask(struct driver_process *driver, const cJSON *event, const char *workspace,
                  const cJSON *last, bool owner_present, cJSON *session);

/* Closes the driver's question with this id, or with NULL all of them. */
void approvals_cancel(const struct driver_process *driver, const char *id);
