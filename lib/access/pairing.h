/* One-time codes, in state/pairing.json, that make their sender an owner or a guest. */
#pragma once

#include "access/access.h"

#define PAIRING_MINUTES 15

bool pairing_possible(const char *channel); /* under its dm_policy */

/* Returns a new code, and resets the counts of wrong guesses. NULL, with errno. Caller frees. */
char *pairing_issue(bool guest);

cJSON *pairing_pending(void); /* [{code, guest, expires}]; caller frees */
bool pairing_cancel(const char *code);

/* If a direct message is a valid code, pairs its sender and returns the reply. Caller frees. */
char *pairing_redeem(const cJSON *record, enum role current_role);
