/*
 * state/channels/discord/cursor.json: how far the receiver has read. It is never ahead of what is
 * committed. If it lags, messages are read again, and the intake drops them as duplicates.
 *
 *   since    every message up to this id has been handled
 *   read     by channel, or by user for a direct chat: a later id, for that chat alone
 *   people   recently admitted senders of direct messages, since a bot cannot list its direct chats
 *   roles    by server: the bot's own role
 *   session  the gateway's, as it was when nothing was pending
 */
#pragma once

#include "base/text/json.h"

void cursor_open(void);                     /* the very first start ignores older messages */
const cJSON *cursor_get(const char *field); /* borrowed */

unsigned long long cursor_of(const char *key);
void cursor_advance(const char *key, unsigned long long id);
void cursor_note_person(const char *user, bool admitted);
void cursor_note_role(const char *server, const char *role);

/* Everything from `session` so far is committed. `newest` is its last message's time, or 0. */
void cursor_checkpoint(const cJSON *session, long long newest);

void cursor_save(void); /* now, if it has changed; a timer saves it otherwise */
