/*
 * The account that claw is linked to. Its JIDs are in state/channels/whatsapp/account, a line each,
 * and the settings count the first among the owners.
 */
#pragma once

#include "base/text/json.h"

void account_note(const cJSON *jids); /* NULL forgets it */

bool account_is_known(void); /* a basic bridge does not report it */
bool account_has(const char *jid);

/* True if it is the owner's own number, not a spare one. Then people write to the owner there. */
bool account_is_personal(void);
