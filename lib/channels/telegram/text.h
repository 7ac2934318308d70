/* Turns Telegram's two kinds of formatted text into plain text with Markdown's marks. */
#pragma once

#include "channel/content.h"

/*
 * Adds the text or caption of a message, or the text of a quote. The bot's name in the sender's own
 * words addresses the bot. False if it is a command for another bot.
 */
bool telegram_add_text(struct content *content, const cJSON *message, const cJSON *bot);

void telegram_add_rich_text(struct content *content, const cJSON *blocks);

/* Whether any text or entity within `value` names the bot. */
bool telegram_names_bot(const cJSON *value, const cJSON *bot);
