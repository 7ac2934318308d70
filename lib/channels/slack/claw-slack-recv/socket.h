/* The Socket Mode connection: checking the tokens, connecting, and noticing a dead link. */
#pragma once

#include "base/text/json.h"

/* `envelope` is called for each, and for the "hello" with which each connection begins. */
void socket_start(void (*envelope)(const cJSON *envelope));

/* Takes ownership of `payload`, which may be NULL. If the link is down, Slack sends it again. */
void socket_acknowledge(const char *envelope_id, cJSON *payload);

const char *socket_bot(void); /* the bot's user id, from the first hello on; borrowed */
