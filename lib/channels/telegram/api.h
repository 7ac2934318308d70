/* Calls to the Bot API. The token is in each URL, so no URL may reach a log. */
#pragma once

#include "net/http.h"

#define TELEGRAM "telegram"
#define TELEGRAM_FILE_LIMIT (2000LL << 20) /* in local mode; other servers refuse far less */
#define TELEGRAM_NO_TOKEN                                                                          \
	"telegram has no token: get one from @BotFather, and put it in channels.telegram.bot_token"

const char *telegram_token(void); /* borrowed from the settings, or NULL */

/* `request` needs only its body and any timeout. `method` is the API's, such as "getMe". */
struct http_call *telegram_call(const char *method, struct http_request request, http_done *done,
                                void *context);

bool telegram_succeeded(const struct http_response *response);
char *telegram_error(const struct http_response *response); /* caller frees */
long long telegram_retry_after(const struct http_response *response);
