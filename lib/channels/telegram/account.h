/* The bot that the settings name, for both of Telegram's receivers. */
#pragma once

#include "channels/telegram/api.h"

const cJSON *account_bot(void); /* what getMe returned, borrowed; NULL until it is known */
bool account_changed(void);     /* the settings have named another bot since account_refresh */
void account_refresh(void);     /* forgets the bot if so. Exits 78 if there is no token. */

/* These return how long to wait before the next call, and exit 78 if the token is refused. */
long long account_identify(const struct http_response *get_me); /* also sets the command menu */
long long account_failure(const char *what, const struct http_response *response); /* reports it */

/*
 * claw removes only a webhook that it registered, so it keeps an empty file for each URL. There may
 * be several, since a change of URL can fail half way. The caller frees the paths.
 */
char *account_webhooks_directory(void);
char *account_webhook_marker(const char *url);
