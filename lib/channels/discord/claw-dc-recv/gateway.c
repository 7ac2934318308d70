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
#define DIALS_MAX 10 /* two minutes or so: a blink of the network should not cost a session */
#define LOGINS_IN_RESERVE 50
#define BAD_TOKEN "Discord refuses the token; check channels.discord.bot_token"

enum operation {
	DISPATCH = 0,
	HEARTBEAT = 1,
	IDENTIFY = 2,
	RESUME = 6,
	RECONNECT = 7,
	INVALID_SESSION = 9,
	HELLO = 10,
	HEARTBEAT_ACK = 11,
};

static gateway_event *hear;
static char *account;
static cJSON *session;
static struct websocket *connection;
static bool asking, ready, beat_unanswered;
static int resumes, dials; /* since the session last worked */
static long long beat_interval;
static struct timer next_beat, next_step; /* a new try, or the end of this one's patience */

static void reach(void *context);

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
static void hang_up(void)
{
	if (connection)
		websocket_drop(connection);
	connection = NULL;
	ready = beat_unanswered = false;
	timer_stop(&next_beat);
}

/* Discord ends a healthy connection every few hours, so only a failure to get it back is news. */
static void try_again(const char *why)
{
	if (ready)
		log_info("reconnecting: %s", why);
	long long delay = ready ? 250 : health_trouble("cannot reach Discord's gateway: %s", why);
	hang_up();
	timer_start(&next_step, delay, reach, NULL);
}

static void refused(const char *reason)
{
	settings_refresh();
	if (!account_changed())
		login_refused(reason);
	try_again("the token has changed");
}

static void say(enum operation operation, cJSON *data)
{
	autojson cJSON *payload = json_make("{op: %d, d: %p}", operation, data);
	autofree char *text = json_print(payload);
	websocket_send(connection, text);
}

static void say_heartbeat(void)
{
	say(HEARTBEAT, session ? json_copy(json_get(session, "sequence")) : cJSON_CreateNull());
}

static void beat(void *context)
{
	if (beat_unanswered) {
		try_again("a heartbeat got no answer");
		return;
	}
	beat_unanswered = true;
	say_heartbeat();
	timer_start(&next_beat, beat_interval, beat, NULL);
}

static void greet(const cJSON *hello)
{
	beat_interval = json_integer(hello, "heartbeat_interval");
	if (beat_interval < 100 || beat_interval > HOUR) {
		try_again("its greeting makes no sense");
		return;
	}
	timer_start(&next_beat, clock_unique_us() % beat_interval, beat, NULL);
	if (session) {
		resumes++;
		say(RESUME, json_make("{token: %s, session_id: %s, seq: %lld}", discord_token(),
		                      json_text(session, "id"), json_integer(session, "sequence")));
		return;
	}
	login_begin();
	say(IDENTIFY,
	    json_make("{token: %s, intents: %d, properties: {os: unix, browser: claw, device: claw}}",
	              discord_token(), INTENTS));
}

static void dispatch(const cJSON *payload)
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
	hear(name, data);
	if (text_in(name, "READY RESUMED")) {
		ready = true;
		resumes = dials = 0;
		timer_stop(&next_step);
		health_good();
	}
}

static void heard(const char *text, size_t length)
{
	autojson cJSON *payload = json_parse(text, length, NULL);
	switch (payload ? json_integer(payload, "op") : -1) {
	case DISPATCH:
		dispatch(payload);
		break;
	case HELLO:
		greet(json_get(payload, "d"));
		break;
	case HEARTBEAT:
		say_heartbeat();
		break;
	case HEARTBEAT_ACK:
		beat_unanswered = false;
		if (ready)
			health_good();
		break;
	case INVALID_SESSION:
		if (session && !json_true(payload, "d")) {
			log_info("the session has expired");
			forget_session();
			hang_up();
			timer_start(&next_step, 250, reach, NULL);
			break;
		}
		/* fall through */
	case RECONNECT:
		try_again("Discord asked for a new connection");
		break;
	default:
		log_debug("skipped a payload of %zu bytes", length);
	}
}

static const char *fatal_meaning(int code)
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

static void closed(int code, const char *reason)
{
	autofree char *why = code ? format("it closed with code %d", code) : xstrdup(reason);
	connection = NULL;
	if (code == 4003 || code == 4005 || code == 4007 || code == 4009)
		forget_session();
	if (fatal_meaning(code))
		refused(fatal_meaning(code));
	else
		try_again(why);
}

static void too_slow(void *context)
{
	try_again("it did not answer in time");
}

static void dial(const char *address)
{
	autofree char *url = format("%s?v=10&encoding=json", address);
	connection = websocket_open(url, &(struct websocket_plan){.message = heard,
	                                                          .closed = closed,
	                                                          .user_agent = DISCORD_USER_AGENT});
	timer_start(&next_step, READY_WITHIN, too_slow, NULL);
}

static void located(void *context, struct call_result *result, const cJSON *gateway, int code)
{
	const cJSON *limit = json_get(gateway, "session_start_limit");
	asking = false;
	if (code == DISCORD_BAD_TOKEN) {
		refused(BAD_TOKEN);
	} else if (account_changed()) {
		reach(NULL);
	} else if (!json_string(gateway, "url")) {
		try_again(result->reason ? result->reason : "Discord gave no address");
	} else if (limit && json_number(limit, "remaining") <= LOGINS_IN_RESERVE) {
		long long wait = json_integer(limit, "reset_after");
		autofree char *span = clock_span(wait);
		long long least = health_trouble("this token has nearly used its 1,000 logins a day, past "
		                                 "which Discord revokes it; the next is in %s",
		                                 span);
		timer_start(&next_step, wait > least ? wait : least, reach, NULL);
	} else {
		dial(json_text(gateway, "url"));
	}
}

static void reach(void *context)
{
	if (!discord_token())
		health_fatal(DISCORD_NO_TOKEN);
	replace(&account, bot_account(DISCORD));
	if (!json_is(session, "account", account) || resumes >= RESUMES_MAX || ++dials > DIALS_MAX)
		forget_session();
	if (session) {
		dial(json_text(session, "url"));
		return;
	}
	long long wait = login_wait();
	asking = !wait;
	if (wait)
		timer_start(&next_step, wait, reach, NULL);
	else
		discord_call("GET /gateway/bot", (struct http_request){0}, located, NULL);
}

static void follow_account(void *context)
{
	if (asking || !account_changed())
		return;
	hang_up();
	timer_start(&next_step, 0, reach, NULL);
}

void gateway_start(const cJSON *earlier, gateway_event *event)
{
	hear = event;
	session = json_copy(earlier);
	settings_follow(follow_account);
	reach(NULL);
}
