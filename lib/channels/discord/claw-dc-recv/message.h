/* Turns Discord's messages and interactions into records. */
#pragma once

#include "store/record/record.h"

/* The ids by which a message can mention the bot. */
struct self {
	const char *id;
	const char *role; /* the bot's own role in this server, or NULL */
};

bool discord_is_for_us(const cJSON *message, bool in_server, struct self self);

/* NULL if there is nothing to answer. The caller frees it, and sets a message's `parentId`. */
cJSON *discord_message_record(const cJSON *message, bool in_server, struct self self);
cJSON *discord_interaction_record(const cJSON *interaction);

const char *discord_thread_parent(const cJSON *channel); /* NULL if it is no thread */

const cJSON *discord_message_body(const cJSON *message); /* what it forwards, or else itself */
