/* What a Telegram message says and carries, in a record's terms. */
#pragma once

#include "store/record/record.h"

/* False if it is nothing to answer: a service message, or a command for another bot. */
bool telegram_add_content(cJSON *record, const cJSON *message, const cJSON *bot);
