/*
 * state/chats/CHANNEL+CHAT.json is what claw knows of a chat besides the settings:
 *
 *   route     whose it is, as its last admitted message said
 *   formerly  the id that it had before it became a supergroup
 *   now       the id that it has had since
 *   bound     workspaces by topic id, and under "chat" the one for the whole chat
 */
#pragma once

#include "base/text/json.h"

#define WHOLE_CHAT "chat"
#define CHAT_NEEDS_KEY                                                                             \
	"guests and groups never get your agent login: put an API key for them in models.guest_env"

cJSON *chat_read(const char *channel, const char *chat); /* or NULL; caller frees */
cJSON *chats_read(void);                                 /* an array of all; caller frees */

/* These return false, with errno. A NULL workspace unbinds. */
bool chat_set(const char *channel, const char *chat, const char *key, const cJSON *value);
bool chat_bind(const char *channel, const char *chat, const char *topic, const char *workspace);

/* Whether others than owners may be let into a workspace. That never changes back. */
bool chat_may_share(const char *workspace);

/* The workspace of a guest or a group that is bound to none. Caller frees. */
char *chat_own_workspace(const char *channel, const char *id, bool group);
bool chat_owns_name(const char *workspace); /* it has the form of such a name */
