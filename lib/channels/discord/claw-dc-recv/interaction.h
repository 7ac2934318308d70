/* Slash commands and buttons. */
#pragma once

#include "base/text/json.h"

void interactions_register(const char *application); /* the chat commands, as slash commands */

/* Commits its record, and then acknowledges it. The answer follows as an ordinary message. */
void interaction_offer(const cJSON *interaction);
