#include "gateway.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/health.h"
#include "channels/discord/api.h"
#include "login.h"
#include "net/websocket.h"
#include "store/settings/settings.h"

#define INTENTS (1 | 512 | 4096) /* servers, their messages, direct messages: none privileged */
#define READY_WITHIN (30 * SECOND)
#define RESUMES_MAX 3
#define CONNECTS_MAX 10 /* about two minutes, so that a short outage keeps the session */
#define LOGINS_IN_RESERVE 50
#define BAD_TOKEN "Discord refuses the token; check channels.discord.bot_token"

enum opcode {
	DISPATCH = 0,
	HEARTBEAT = 1,
	IDENTIFY = 2,
	RESUME = 6,
	RECONNECT = 7,
	INVALID_SESSION = 9,
	HELLO = 10,
	HEARTBEAT_ACK = 11,
};

static gateway_event *on_event;
static char *account; /* the digest of the settings that we connect with */
static cJSON *session;
static struct websocket *connection;
static bool asking; /* for the gateway's URL */
static bool ready, heartbeat_unanswered;
static int resumes, connects; /* since the session last worked */
static long long heartbeat_interval;
static struct timer next_heartbeat;
static struct timer next_step; /* the next try, or this one's deadline */

static void start_connecting(void *context);

const cJSON *gateway_session(void)
{
	return session;
}

static void forget_session(void)
{
	cJSON_Delete(session);
	session = NULL;
}

static bool account_changed(void)
{
	autofree char *now = bot_account(DISCORD);
	return !text_equal(now, account);
}

/* With no close frame, so the session can be resumed. */
static void disconnect(void)
{
	if (connection)
		websocket_drop(connection);
	connection = NULL;
	ready = heartbeat_unanswered = false;
	timer_stop(&next_heartbeat);
}

/* Discord ends a healthy connection every few hours, so only a failed reconnection is trouble. */
static void reconnect(const char *why)
{
	if (ready)
		log_info("reconnecting: %s", why);
	long long delay = ready ? 250 : health_trouble("cannot reach Discord's gateway: %s", why);
	disconnect();
	timer_start(&next_step, delay, start_connecting, NULL);
}

static void on_refused(const char *reason)
{
	settings_refresh();
	if (!account_changed())
		login_refused(reason);
	reconnect("the token has changed");
}

static void send_payload(enum opcode opcode, cJSON *data)
{
	autojson cJSON *payload = json_make("{op: %d, d: %p}", opcode, data);
	autofree char *text = json_print(payload);
	websocket_send(connection, text);
}

static void send_heartbeat(void)
{
	send_payload(HEARTBEAT,
	             session ? json_copy(json_get(session, "sequence")) : cJSON_CreateNull());
}

static void on_heartbeat_due(void *context)
{
	if (heartbeat_unanswered) {
		reconnect("a heartbeat got no answer");
		return;
	}
	heartbeat_unanswered = true;
	send_heartbeat();
	timer_start(&next_heartbeat, heartbeat_interval, on_heartbeat_due, NULL);
}

static void on_hello(const cJSON *hello)
{
	heartbeat_interval = json_integer(hello, "heartbeat_interval");
	if (heartbeat_interval < 100 || heartbeat_interval > HOUR) {
		reconnect("its greeting makes no sense");
		return;
	}
	timer_start(&next_heartbeat, clock_unique_us() % heartbeat_interval, on_heartbeat_due, NULL);
	if (session) {
		resumes++;
		send_payload(RESUME,
		             json_make("{token: %s, session_id: %s, seq: %lld}", discord_token(),
		                       json_text(session, "id"), json_integer(session, "sequence")));
		return;
	}
	login_begin();
	send_payload(
	    IDENTIFY,
	    json_make("{token: %s, intents: %d, properties: {os: unix, browser: claw, device: claw}}",
	              discord_token(), INTENTS));
}

static void on_dispatch(const cJSON *payload)
{
	const char *name = json_text(payload, "t");
	const cJSON *data = json_get(payload, "d");
	if (text_equal(name, "READY")) {
		forget_session();
		session = json_make("{id: %s, url: %s, account: %s, botId: %s, applicationId: %s}",
		                    json_text(data, "session_id"), json_text(data, "resume_gateway_url"),
		                    account, json_text(data, "user.id"), json_text(data, "application.id"));
		login_succeeded();
	}
	if (!session)
		return;
	if (cJSON_IsNumber(json_get(payload, "s")))
		json_set_number(session, "sequence", json_number(payload, "s"));
	on_event(name, data);
	if (text_in(name, "READY RESUMED")) {
		ready = true;
		resumes = connects = 0;
		timer_stop(&next_step);
		health_good(heartbeat_interval);
	}
}

static void on_payload(void *context, const char *text, size_t length)
{
	autojson cJSON *payload = json_parse(text, length, NULL);
	switch (payload ? json_integer(payload, "op") : -1) {
	case DISPATCH:
		on_dispatch(payload);
		break;
	case HELLO:
		on_hello(json_get(payload, "d"));
		break;
	case HEARTBEAT:
		send_heartbeat();
		break;
	case HEARTBEAT_ACK:
		heartbeat_unanswered = false;
		if (ready)
			health_good(heartbeat_interval);
		break;
	case INVALID_SESSION:
		if (session && !json_true(payload, "d")) {
			log_info("the session has expired");
			forget_session();
			disconnect();
			timer_start(&next_step, 250, start_connecting, NULL);
			break;
		}
		/* fall through */
	case RECONNECT:
		reconnect("Discord asked for a new connection");
		break;
	default:
		log_debug("skipped a payload of %zu bytes", length);
	}
}

/* The explanation of a close code after which reconnecting is useless, or NULL. */
static const char *fatal_error(int code)
{
	switch (code) {
	case 4004:
		return BAD_TOKEN;
	case 4010:
	case 4011:
		return "the bot is in so many servers that Discord demands shards, which claw lacks";
	case 4012:
	case 4013:
		return "Discord no longer accepts the API version or the intents of this claw; upgrade it";
	case 4014:
		return "Discord refuses the bot's intents; see Privileged Gateway Intents, under Bot in "
		       "the developer portal";
	default:
		return NULL;
	}
}

static void on_closed(void *context, int code, const char *reason)
{
	autofree char *why = code ? format("it closed with code %d", code) : xstrdup(reason);
	connection = NULL;
	if (code == 4003 || code == 4005 || code == 4007 || code == 4009) /* it cannot be resumed */
		forget_session();
	if (fatal_error(code))
		on_refused(fatal_error(code));
	else
		reconnect(why);
}

static void on_deadline(void *context)
{
	reconnect("it did not answer in time");
}

static void open_socket(const char *address)
{
	autofree char *url = format("%s?v=10&encoding=json", address);
	connection = websocket_open(url, &(struct websocket_plan){.message = on_payload,
	                                                          .closed = on_closed,
	                                                          .user_agent = DISCORD_USER_AGENT});
	timer_start(&next_step, READY_WITHIN, on_deadline, NULL);
}

static void on_gateway_url(void *context, struct call_result *result, const cJSON *gateway,
                           int code)
{
	const cJSON *limit = json_get(gateway, "session_start_limit");
	asking = false;
	if (code == DISCORD_BAD_TOKEN) {
		on_refused(BAD_TOKEN);
	} else if (account_changed()) {
		start_connecting(NULL);
	} else if (!json_string(gateway, "url")) {
		reconnect(result->reason ? result->reason : "Discord gave no address");
	} else if (limit && json_number(limit, "remaining") <= LOGINS_IN_RESERVE) {
		long long wait = json_integer(limit, "reset_after");
		autofree char *span = clock_span(wait);
		long long least = health_trouble("this token has nearly used its 1,000 logins a day, past "
		                                 "which Discord revokes it; the next is in %s",
		                                 span);
		timer_start(&next_step, wait > least ? wait : least, start_connecting, NULL);
	} else {
		open_socket(json_text(gateway, "url"));
	}
}

/* Resumes the session if possible, and otherwise asks where to start a new one. */
static void start_connecting(void *context)
{
	if (!discord_token())
		health_fatal(DISCORD_NO_TOKEN);
	replace(&account, bot_account(DISCORD));
	if (!json_is(session, "account", account) || resumes >= RESUMES_MAX ||
	    ++connects > CONNECTS_MAX)
		forget_session();
	if (session) {
		open_socket(json_text(session, "url"));
		return;
	}
	long long wait = login_wait();
	asking = !wait;
	if (wait)
		timer_start(&next_step, wait, start_connecting, NULL);
	else
		discord_call("GET /gateway/bot", (struct http_request){0}, on_gateway_url, NULL);
}

static void on_settings_changed(void *context)
{
	if (asking || !account_changed())
		return;
	disconnect();
	timer_start(&next_step, 0, start_connecting, NULL);
}

void gateway_start(const cJSON *earlier, gateway_event *event)
{
	on_event = event;
	session = json_copy(earlier);
	settings_follow(on_settings_changed);
	start_connecting(NULL);
}
