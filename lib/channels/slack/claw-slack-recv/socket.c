#include "socket.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/health.h"
#include "channels/slack/api.h"
#include "net/websocket.h"
#include "store/settings/settings.h"

#define SILENCE_MAX (30 * SECOND) /* Slack pings more often than this */

struct link {
	struct websocket *socket; /* NULL once it has closed */
	bool ready, heard;        /* the hello has come; something has, since the last check */
	cJSON *owed;              /* the envelopes that it has brought and we have not acknowledged */
};

static void (*on_envelope)(const cJSON *envelope);
static char *account; /* the digest of the settings that we connect with */
static char *bot;
/* The previous link is one that Slack is about to close. It may bring envelopes until then. */
static struct link links[2], *current = &links[0], *previous = &links[1];
static bool asking; /* who the bot is, or for a socket's address */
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
	struct link *link = json_get(previous->owed, envelope_id) ? previous : current;
	if (!link->ready)
		return;
	json_set(link->owed, envelope_id, NULL);
	websocket_send(link->socket, text);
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

static void close_link(struct link *link)
{
	if (link->socket)
		websocket_drop(link->socket);
	cJSON_Delete(link->owed);
	*link = (struct link){0};
}

static void disconnect(void)
{
	close_link(current);
	timer_stop(&next_check);
}

/* Slack ends a healthy connection every few hours, so only a failed reconnection is trouble. */
static void reconnect(const char *why)
{
	if (current->ready)
		log_info("reconnecting: %s", why);
	long long delay = current->ready ? 250 : health_trouble("cannot reach Slack: %s", why);
	disconnect();
	timer_start(&next_try, delay, start_connecting, NULL);
}

static void renew(void)
{
	struct link *spare = previous;
	previous = current;
	current = spare;
	disconnect();
	start_connecting(NULL);
}

static void check_link(void *context)
{
	if (!current->ready || !current->heard) {
		reconnect("it has fallen silent");
		return;
	}
	close_link(previous);
	current->heard = false;
	health_good(SILENCE_MAX);
	timer_start(&next_check, SILENCE_MAX, check_link, NULL);
}

static void on_ping(void *context)
{
	struct link *link = context;
	link->heard = true;
}

static void on_hello(struct link *link, const cJSON *hello)
{
	link->ready = true;
	health_good(SILENCE_MAX);
	/* The connection that this one replaces counts too. */
	if (json_integer(hello, "num_connections") > 2)
		log_warn("the app has %lld connections, and Slack gives each message to only one: "
		         "stop any other program that uses channels.slack.app_token",
		         json_integer(hello, "num_connections"));
}

static void on_disconnect_request(const char *reason)
{
	if (text_equal(reason, "link_disabled")) {
		disconnect();
		reconnect("Socket Mode is turned off in the app's settings");
	} else if (current->ready) {
		renew();
	} else {
		reconnect(reason);
	}
}

static void on_message(void *context, const char *text, size_t length)
{
	struct link *link = context;
	autojson cJSON *envelope = json_parse(text, length, NULL);
	link->heard = true;
	if (json_is(envelope, "type", "hello"))
		on_hello(link, envelope);
	if (json_is(envelope, "type", "disconnect")) {
		if (link == current)
			on_disconnect_request(json_text(envelope, "reason"));
	} else if (link->ready) {
		if (json_string(envelope, "envelope_id"))
			json_set(link->owed, json_text(envelope, "envelope_id"), cJSON_CreateTrue());
		on_envelope(envelope);
	}
}

static void on_closed(void *context, int code, const char *reason)
{
	struct link *link = context;
	link->socket = NULL;
	if (link == current)
		reconnect(reason);
	else
		close_link(link);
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
	current->owed = cJSON_CreateObject();
	current->socket = websocket_open(json_text(body, "url"),
	                                 &(struct websocket_plan){.message = on_message,
	                                                          .closed = on_closed,
	                                                          .pinged = on_ping,
	                                                          .context = current,
	                                                          .user_agent = "claw/" CLAW_VERSION});
	timer_start(&next_check, SILENCE_MAX, check_link, NULL);
}

static void on_identity(void *context, struct call_result *result, const cJSON *body)
{
	if (body && !json_get(body, "bot_id"))
		*result = (struct call_result){RESULT_REFUSED, .reason = "it does not belong to a bot"};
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
