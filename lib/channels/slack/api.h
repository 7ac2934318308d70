/* Calls to Slack's Web API, which keep to the rate limits that its refusals state. */
#pragma once

#include "channel/channel.h"

#define SLACK "slack"
#define SLACK_OPEN_SOCKET "apps.connections.open" /* the one method that takes the app's token */

/* `key` is bot_token or app_token. */
const char *slack_token(const char *key); /* borrowed from the settings, or NULL */
char *slack_token_advice(const char *key, const struct call_result *refusal); /* caller frees */

/* `body` is NULL if the call failed. If Slack refused it, the reason is Slack's word for why. */
typedef void slack_done(void *context, struct call_result *result, const cJSON *body);

/*
 * Takes ownership of `arguments`, which may be NULL. A call that a known limit would refuse is not
 * made, and ends at once in RESULT_RATE_LIMITED. A `timeout` of 0 is the default.
 */
void slack_call(const char *method, cJSON *arguments, long long timeout, slack_done *done,
                void *context);

/* The two halves of slack_call, for a caller that needs the headers or may cancel. */
struct http_call *slack_start(const char *method, const cJSON *arguments, long long timeout,
                              http_done *done, void *context);
struct call_result slack_result(const struct http_response *response);

bool slack_refuses_token(const struct call_result *result);

/* Gives the bot's direct chat with a user, as the result's id. It may call back at once. */
void slack_open_direct(const char *user, slack_done *done, void *context);

/* Text in which Slack finds no mention and no link. Caller frees. */
char *slack_escape(const char *text);
