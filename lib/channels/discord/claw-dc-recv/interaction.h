/* Slash commands and buttons. */
#pragma once

#include "base/text/json.h"

void interactions_register(const char *application); /* claw's commands become the bot's */

/* Commits it, and then acknowledges it. The answer follows as an ordinary message. */
void interaction_take(const cJSON *interaction);
