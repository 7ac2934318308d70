/* Telegram's updates, from a poll or a webhook, go to the intake. */
#pragma once

#include "channel/intake.h"

#define TELEGRAM_NOT_STORED "cannot store a message, so it stays with Telegram: %s"

extern const struct receiver telegram_receiver;

cJSON *telegram_wanted_updates(void); /* for allowed_updates; caller frees */

/* Once account_bot is known. False, with errno, if it must come again. intake_sync commits it. */
bool telegram_offer(const cJSON *update);
