/* Writes out what Discord's apps show for the <...> codes in a message's text. */
#pragma once

#include "message.h"

const char *discord_user_name(const cJSON *user);                       /* or NULL */
const cJSON *discord_mentioned(const cJSON *message, const char *user); /* or NULL */

void discord_note_name(const cJSON *named); /* of a channel or a role, which messages do not give */

/* The text without a mention of `removed` at either end. Caller frees. */
char *discord_text(const cJSON *message, struct self removed);
