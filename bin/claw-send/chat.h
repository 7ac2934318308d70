/* One chat's replies, sent part by part. The only place that decides to try again. */
#pragma once

#include "channel/channel.h"
#include "store/stage/item.h"

void chat_add(const struct channel *channel, struct item *item);

char *chat_key(const cJSON *record);      /* caller frees */
long long chat_busy_for(const char *key); /* at least so long, with replies or a rate limit; or 0 */

void chats_close(void); /* no further part is begun */
bool chats_sending(void);
bool chats_all_stuck_for(long long span); /* waiting out a rate limit is not being stuck */
