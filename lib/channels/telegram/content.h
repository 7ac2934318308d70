/* Puts a Telegram message's text, quote and files in its record. */
#pragma once

#include "store/record/record.h"

/* False if there is nothing to answer: a service message, or a command for another bot. */
bool telegram_add_content(cJSON *record, const cJSON *message, const cJSON *bot);
