/* Discord's messages and interactions as records. */
#pragma once

#include "store/record/record.h"

/* Who the bot is, where a message was written. */
struct self {
	const char *id;
	const char *role; /* the one that bears its name in this server, or NULL */
};

bool discord_is_for_us(const cJSON *message, bool in_server, struct self self);

/* A message cannot tell its `parentId`. NULL if there is nothing to answer. Caller frees. */
cJSON *discord_message_record(const cJSON *message, bool in_server, struct self self);
cJSON *discord_interaction_record(const cJSON *interaction);

const char *discord_thread_parent(const cJSON *channel); /* NULL if it is no thread */

const cJSON *discord_message_body(const cJSON *message); /* what it forwards, or else itself */
