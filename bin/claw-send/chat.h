/* Sends each chat's replies in order, part by part. All retries of a reply are decided here. */
#pragma once

#include "channel/channel.h"
#include "store/stage/item.h"

void chat_add(const struct channel *channel, struct item *item);

char *chat_key(const cJSON *record); /* caller frees */

/* At least how long the chat will be busy with replies or a rate limit; 0 if it is free. */
long long chat_busy_for(const char *key);

void chats_close(void); /* no more parts are started */
bool chats_sending(void);
bool chats_all_stuck_for(long long span); /* waiting for a rate limit does not count */
