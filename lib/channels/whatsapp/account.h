/*
 * The account that claw is linked to. Its JIDs are in state/channels/whatsapp/account, a line each,
 * and the settings count the first among the owners.
 */
#pragma once

#include "base/text/json.h"

void account_note(const cJSON *jids); /* NULL forgets it */

bool account_is_known(void); /* a basic bridge never says */
bool account_has(const char *jid);

/* It is the owner's own, and not a spare number: what people say to it is not meant for claw. */
bool account_is_personal(void);
