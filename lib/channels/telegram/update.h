/* Turns Telegram's updates, from a poll or a webhook, into records for the intake. */
#pragma once

#include "channel/intake.h"

#define TELEGRAM_NOT_STORED "cannot store a message, so it stays with Telegram: %s"

cJSON *telegram_wanted_updates(void); /* for allowed_updates; caller frees */

/* Needs account_bot. False, with errno, if the update must be delivered again. */
bool telegram_offer(const cJSON *update);
