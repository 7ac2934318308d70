/* Calls to Discord's REST API, which keep to the rate limits that its responses state. */
#pragma once

#include "channel/channel.h"

#include <curl/curlver.h>

#define DISCORD "discord"
/* Discord asks for the URL and version of the client library, and allows more after them. */
#define DISCORD_USER_AGENT                                                                         \
	"DiscordBot (https://curl.se/libcurl/, " LIBCURL_VERSION ") claw/" CLAW_VERSION
#define DISCORD_NO_TOKEN                                                                           \
	"discord has no token: get one at discord.com/developers/applications, under Bot, and put it " \
	"in channels.discord.bot_token"

const char *discord_token(void); /* borrowed from the settings, or NULL */

enum discord_code {
	DISCORD_UNKNOWN_MESSAGE = 10008,
	DISCORD_BAD_TOKEN = 40001,
	DISCORD_NO_HISTORY = 160002,
};

/* `body` is NULL if the call failed or returned none. `code` is Discord's error code, or 0. */
typedef void discord_done(void *context, struct call_result *result, const cJSON *body, int code);

/*
 * `line` is a method and a path: "GET /gateway/bot". `request` needs only its body and any timeout.
 * A call that a known limit would refuse is not made, and ends at once in RESULT_RATE_LIMITED.
 */
void discord_call(const char *line, struct http_request request, discord_done *done, void *context);

/* An id as a number, or 0 if it is none. Later ids are larger. */
unsigned long long snowflake(const char *id);
long long snowflake_time(const char *id);
unsigned long long snowflake_at(long long time); /* the first id of that moment */
