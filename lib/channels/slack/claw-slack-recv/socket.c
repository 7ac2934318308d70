#include "socket.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/health.h"
#include "channels/slack/api.h"
#include "net/websocket.h"
#include "store/settings/settings.h"

#define SILENCE_MAX (30 * SECOND) /* Slack pings more often than this */

static void (*on_envelope)(const cJSON *envelope);
static char *account; /* the digest of the settings that we connect with */
static char *bot;
static struct websocket *connection;
static bool asking;       /* who the bot is, or for a socket's address */
static bool ready, heard; /* the hello has come; something has, since the last check */
static struct timer next_try, next_check;

static void start_connecting(void *context);

const char *socket_bot(void)
{
	return bot;
}

void socket_acknowledge(const char *envelope_id, cJSON *payload)
{
	autojson cJSON *answer = json_make("{envelope_id: %s, payload: %p}", envelope_id, payload);
	autofree char *text = json_print(answer);
	if (ready)
		websocket_send(connection, text);
}

static char *current_account(void)
{
	autofree char *bots = bot_account(SLACK);
	const char *token = slack_token("app_token");
	return text_digest("%s %s", bots, token ? token : "");
}

static bool account_changed(void)
{
	autofree char *now = current_account();
	return !text_equal(now, account);
}

static void disconnect(void)
{
	if (connection)
		websocket_drop(connection);
	connection = NULL;
	ready = heard = false;
	timer_stop(&next_check);
}

/* Slack ends a healthy connection every few hours, so only a failed reconnection is trouble. */
static void reconnect(const char *why)
{
	if (ready)
		log_info("reconnecting: %s", why);
	long long delay = ready ? 250 : health_trouble("cannot reach Slack: %s", why);
	disconnect();
	timer_start(&next_try, delay, start_connecting, NULL);
}

static void check_link(void *context)
{
	if (!ready || !heard) {
		reconnect("it has fallen silent");
		return;
	}
	heard = false;
	health_good(SILENCE_MAX);
	timer_start(&next_check, SILENCE_MAX, check_link, NULL);
}

static void on_ping(void)
{
	heard = true;
}

static void on_hello(const cJSON *hello)
{
	ready = true;
	health_good(SILENCE_MAX);
	/* Slack may still count the connection that this one replaces. */
	if (json_integer(hello, "num_connections") > 2)
		log_warn("the app has %lld connections, and Slack gives each message to only one: "
		         "stop any other program that uses channels.slack.app_token",
		         json_integer(hello, "num_connections"));
}

static void on_message(const char *text, size_t length)
{
	autojson cJSON *envelope = json_parse(text, length, NULL);
	heard = true;
	if (json_is(envelope, "type", "hello"))
		on_hello(envelope);
	if (!json_is(envelope, "type", "disconnect")) {
		if (ready)
			on_envelope(envelope);
	} else if (json_is(envelope, "reason", "link_disabled")) {
		disconnect();
		reconnect("Socket Mode is turned off in the app's settings");
	} else if (ready) { /* this connection serves until we have the next one's address */
		start_connecting(NULL);
	} else {
		reconnect(json_text(envelope, "reason"));
	}
}

static void on_closed(int code, const char *reason)
{
	connection = NULL;
	reconnect(reason);
}

/* Whether to go on after a call that used the token `key`. If not, the next try is arranged. */
static bool may_go_on(const char *key, const struct call_result *result)
{
	asking = false;
	settings_refresh();
	if (account_changed()) {
		start_connecting(NULL);
		return false;
	}
	if (slack_refuses_token(result) || result->kind == RESULT_REFUSED)
		health_fatal("%s", slack_token_advice(key, result));
	if (result->kind != RESULT_OK)
		reconnect(result->reason);
	return result->kind == RESULT_OK;
}

static void on_address(void *context, struct call_result *result, const cJSON *body)
{
	if (!may_go_on("app_token", result))
		return;
	disconnect();
	timer_stop(&next_try);
	connection = websocket_open(json_text(body, "url"),
	                            &(struct websocket_plan){.message = on_message,
	                                                     .closed = on_closed,
	                                                     .pinged = on_ping,
	                                                     .user_agent = "claw/" CLAW_VERSION});
	timer_start(&next_check, SILENCE_MAX, check_link, NULL);
}

static void on_identity(void *context, struct call_result *result, const cJSON *body)
{
	if (body && !json_get(body, "bot_id"))
		*result = (struct call_result){RESULT_REFUSED, .reason = "it is no bot's"};
	if (!may_go_on("bot_token", result))
		return;
	if (!json_is(body, "user_id", bot))
		log_info("connecting as %s", json_text(body, "user"));
	replace(&bot, xstrdup(json_text(body, "user_id")));
	asking = true;
	slack_call(SLACK_OPEN_SOCKET, NULL, 0, on_address, NULL);
}

static void start_connecting(void *context)
{
	if (asking)
		return;
	if (!slack_token("bot_token") || !slack_token("app_token"))
		health_fatal(
		    "%s", slack_token_advice(slack_token("bot_token") ? "app_token" : "bot_token", NULL));
	replace(&account, current_account());
	asking = true;
	slack_call("auth.test", NULL, 0, on_identity, NULL);
}

static void on_settings_changed(void *context)
{
	if (account_changed())
		timer_start(&next_try, 0, start_connecting, NULL);
}

void socket_start(void (*envelope)(const cJSON *envelope))
{
	on_envelope = envelope;
	settings_follow(on_settings_changed);
	start_connecting(NULL);
}
