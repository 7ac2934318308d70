/*
 * state/channels/discord/cursor.json: how far the receiver has read. It never runs ahead of what is
 * committed. When it lags, messages are read again, and the intake knows them.
 *
 *   since    every message up to this id is dealt with
 *   read     by channel, or by user for a direct chat: a later id, for that chat alone
 *   people   who has lately been admitted to a direct chat, since a bot cannot list those
 *   roles    by server: the bot's own role
 *   session  the gateway's, as it was when nothing was pending
 */
#pragma once

#include "base/text/json.h"

void cursor_open(void);                     /* a first start begins now, and replays nothing */
const cJSON *cursor_get(const char *field); /* borrowed */

unsigned long long cursor_of(const char *key);
void cursor_advance(const char *key, unsigned long long id);
void cursor_note_person(const char *user, bool admitted);
void cursor_note_role(const char *server, const char *role);

/* All that `session` has brought is committed. `newest` is the time of its last message, or 0. */
void cursor_settle(const cJSON *session, long long newest);

void cursor_save(void); /* now, if it has changed; it is saved in good time anyway */
