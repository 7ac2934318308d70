/*
 * state/chats/CHANNEL+CHAT.json is what claw knows of a chat besides the settings:
 *
 *   route     its sender's ids, or that it is a group, from its last admitted message
 *   formerly  the id that it had before it became a supergroup
 *   now       in the file of that old id: the new one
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

/* Whether guests may be let into a workspace. Once that is so, it stays so. */
bool chat_may_share(const char *workspace);

/* The default workspace of a guest or a group, such as guest-telegram-42. Caller frees. */
char *chat_own_workspace(const char *channel, const char *id, bool group);
bool chat_owns_name(const char *workspace); /* it has the form of such a name, so is reserved */
