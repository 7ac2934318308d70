/*
 * The cursor has a direct chat under its user, and these members of Discord's own:
 *
 *   people   recently admitted senders of direct messages, since a bot cannot list its direct chats
 *   roles    by server: the bot's own role
 *   session  the gateway's, as it was when nothing was pending
 */
#include "backlog.h"

#include "access/identity.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/cooldown.h"
#include "channel/cursor.h"
#include "channel/health.h"
#include "channel/intake.h"
#include "channels/discord/direct.h"
#include "gateway.h"
#include "message.h"

#include <sys/queue.h>
#include <time.h>

#define EDITED "claw_edited" /* added to a live message that is an edit: its time */
#define PAGE 100
#define PEOPLE_KEPT 200
#define LIVE_MAX 1000  /* past this, live messages are fetched like the missed ones */
#define CALLS_APART 25 /* Discord allows 50 a second */
#define OPENING "opening a direct chat" /* a cooldown, as Discord warns against many at once */

/* The gateway omits archived threads. These list the public ones, and the bot's private ones. */
static const char *const archives[] = {"threads/archived/public",
                                       "users/@me/threads/archived/private"};

/* A chat is on the list only while it has work to do. */
struct chat {
	char *key;     /* in the cursor: the user of a direct chat, or else the channel */
	char *channel; /* NULL until a direct chat is opened */
	char *server, *bot;
	bool behind; /* it may have missed messages to fetch */
	size_t archives_left;
	unsigned long long fetched; /* the id of the last message fetched */
	cJSON *live;                /* from the gateway, waiting for the missed ones */
	int failures;
	struct timer timer;
	LIST_ENTRY(chat) link;
};

static LIST_HEAD(, chat) chats;
static cJSON *parents;         /* by channel: a thread's parent, or null; messages do not say */
static cJSON *awaited_servers; /* listed in READY, but their GUILD_CREATE has not come yet */
static long long newest;       /* the time of the last message, until the cursor records it */

static void advance(void *context);
static void catch_up_channel(const cJSON *channel, const char *server);

static void next_step(struct chat *chat)
{
	chat->failures = 0;
	timer_start(&chat->timer, 0, advance, chat);
}

static void back_off(struct chat *chat, const char *what, const char *why)
{
	health_trouble("cannot %s: %s", what, why);
	timer_start(&chat->timer, clock_backoff(++chat->failures, 250, MINUTE), advance, chat);
}

/* True if the call failed and will be retried. One that is refused for good is skipped. */
static bool will_retry(struct chat *chat, const struct call_result *result)
{
	if (result->kind == RESULT_REFUSED)
		log_debug("cannot read chat %s: %s", chat->key, result->reason);
	else if (result->kind == RESULT_RATE_LIMITED)
		timer_start(&chat->timer, result->wait, advance, chat);
	else if (result->kind != RESULT_OK)
		back_off(chat, "read a chat", result->reason);
	return chat->timer.running;
}

static struct self self_in(const char *server, const char *bot)
{
	return (struct self){bot, server ? json_string(cursor_get("roles"), server) : NULL};
}

static bool offer(const struct chat *chat, const cJSON *message)
{
	autojson cJSON *record =
	    discord_message_record(message, chat->server, self_in(chat->server, chat->bot));
	if (!record)
		return true;
	json_set_string(record, "parentId", json_string(parents, chat->key));
	json_set(record, "edited", json_copy(json_get(message, EDITED)));
	enum intake result = intake_offer(record);
	if (result != INTAKE_FAILED && !chat->server)
		cursor_note("people", chat->key, result == INTAKE_TAKEN ? cJSON_CreateTrue() : NULL,
		            PEOPLE_KEPT);
	if (result == INTAKE_TAKEN && !chat->server)
		direct_note(chat->key, chat->channel);
	return result != INTAKE_FAILED;
}

static unsigned long long id_of(const cJSON *message)
{
	return snowflake(json_string(message, "id"));
}

/* Syncs what was offered and moves the cursor to `last`. On failure, backs off. */
static bool commit(struct chat *chat, bool offered, unsigned long long last)
{
	if (!offered || !intake_sync()) {
		back_off(chat, "store a message", strerror(errno));
		return false;
	}
	if (last)
		cursor_advance(chat->key, last);
	return true;
}

static const cJSON *oldest_after(const cJSON *page, unsigned long long id)
{
	const cJSON *oldest = NULL;
	json_each (message, page)
		if (id_of(message) > id && (!oldest || id_of(message) < id_of(oldest)))
			oldest = message;
	return oldest;
}

static void on_page(void *context, struct call_result *result, const cJSON *page, int code)
{
	struct chat *chat = context;
	unsigned long long last = 0;
	bool offered = true;
	for (const cJSON *message; offered && (message = oldest_after(page, last));) {
		offered = offer(chat, message);
		last = id_of(message);
	}
	if (will_retry(chat, result) || !commit(chat, offered, last)) {
		chat->behind = true;
		return;
	}
	if (last > chat->fetched) {
		chat->fetched = last;
		chat->behind |= cJSON_GetArraySize(page) >= PAGE;
	}
	next_step(chat);
}

static void on_direct_opened(void *context, struct call_result *result, const cJSON *channel,
                             int code)
{
	struct chat *chat = context;
	if (will_retry(chat, result))
		return;
	if (!chat->channel)
		chat->channel = xstrdup(json_string(channel, "id"));
	direct_note(chat->key, chat->channel);
	chat->behind = chat->channel;
	next_step(chat);
}

static void note_parent(const char *id, const cJSON *channel)
{
	const char *parent = discord_thread_parent(channel);
	if (!parents)
		parents = cJSON_CreateObject();
	json_set(parents, id, parent ? cJSON_CreateString(parent) : cJSON_CreateNull());
}

static void on_channel(void *context, struct call_result *result, const cJSON *channel, int code)
{
	struct chat *chat = context;
	if (will_retry(chat, result))
		return;
	note_parent(chat->key, channel);
	next_step(chat);
}

static void on_archive(void *context, struct call_result *result, const cJSON *archive, int code)
{
	struct chat *chat = context;
	if (will_retry(chat, result))
		return;
	json_each (thread, json_get(archive, "threads"))
		catch_up_channel(thread, chat->server);
	chat->archives_left--;
	next_step(chat);
}

/* The last step: offers the live messages, and frees the chat. */
static void finish(struct chat *chat)
{
	unsigned long long last = 0;
	bool offered = true;
	json_each (message, chat->live) {
		bool edit = json_get(message, EDITED);
		last = edit ? last : id_of(message);
		if ((edit || last > chat->fetched) && !(offered = offer(chat, message)))
			break;
	}
	if (!commit(chat, offered, last))
		return;
	LIST_REMOVE(chat, link);
	cJSON_Delete(chat->live);
	free(chat->key);
	free(chat->channel);
	free(chat->server);
	free(chat->bot);
	free(chat);
	backlog_checkpoint();
}

/* Takes the chat's next step. Each step schedules this again when it ends. */
static void advance(void *context)
{
	struct chat *chat = context;
	autofree char *line = NULL;
	if (chat->behind && !chat->channel && cooldown_left(OPENING)) {
		timer_start(&chat->timer, cooldown_left(OPENING), advance, chat);
	} else if (chat->behind && !chat->channel) {
		cooldown_start(OPENING, SECOND);
		direct_open(chat->key, on_direct_opened, chat);
	} else if (chat->server && !json_get(parents, chat->key)) {
		line = format("GET /channels/%s", chat->channel);
		discord_call(line, (struct http_request){0}, on_channel, chat);
	} else if (chat->behind) {
		chat->behind = false; /* now, as a reconnection may set it again during the call */
		line = format("GET /channels/%s/messages?after=%llu&limit=%d", chat->channel,
		              cursor_of(chat->key), PAGE);
		discord_call(line, (struct http_request){0}, on_page, chat);
	} else if (chat->archives_left) {
		line = format("GET /channels/%s/%s?limit=%d", chat->channel,
		              archives[chat->archives_left - 1], PAGE);
		discord_call(line, (struct http_request){0}, on_archive, chat);
	} else {
		finish(chat);
	}
}

/* Finds or adds a chat. A new one starts after `spacing` for each that is ahead of it. */
static struct chat *chat_for(const char *key, const char *channel, const char *server, int spacing)
{
	struct chat *chat;
	long long delay = 0;
	LIST_FOREACH (chat, &chats, link) {
		if (text_equal(chat->key, key))
			break;
		delay += spacing;
	}
	if (!chat) {
		chat = xcalloc(sizeof *chat);
		*chat = (struct chat){
		    .key = xstrdup(key), .server = xstrdup(server), .live = cJSON_CreateArray()};
		LIST_INSERT_HEAD(&chats, chat, link);
		timer_start(&chat->timer, delay, advance, chat);
	}
	if (channel)
		replace(&chat->channel, xstrdup(channel));
	replace(&chat->bot, xstrdup(json_text(gateway_session(), "botId")));
	return chat;
}

static long long edit_time(const cJSON *message)
{
	struct tm fields = {0}; /* Discord writes UTC */
	strptime(json_text(message, "edited_timestamp"), "%Y-%m-%dT%H:%M:%S", &fields);
	return timegm(&fields) * SECOND;
}

void backlog_add(const cJSON *message, bool edited)
{
	const char *server = json_string(message, "guild_id");
	const char *channel = json_string(message, "channel_id");
	if (!edited)
		newest = snowflake_time(json_string(message, "id"));
	if (!discord_is_for_us(message, server, self_in(server, json_text(gateway_session(), "botId"))))
		return;
	struct chat *chat =
	    chat_for(server ? channel : json_text(message, "author.id"), channel, server, 0);
	if (cJSON_GetArraySize(chat->live) >= LIVE_MAX) {
		chat->behind = true;
		return;
	}
	cJSON *copy = json_copy(message);
	if (edited)
		json_set_number(copy, EDITED, (double)edit_time(message));
	cJSON_AddItemToArray(chat->live, copy);
}

void backlog_catch_up_direct(const char *user)
{
	autofree char *channel = direct_find(user);
	if (snowflake(user))
		chat_for(user, channel, NULL, CALLS_APART)->behind = true;
}

static bool is_allowed(const char *channel)
{
	autostrings struct strings ids = {0};
	strings_add(&ids, channel);
	return identity_listed(DISCORD, "groups", &ids) ||
	       identity_listed(DISCORD, "open_groups", &ids);
}

static void catch_up_channel(const cJSON *channel, const char *server)
{
	const char *id = json_text(channel, "id");
	bool behind = snowflake(json_string(channel, "last_message_id")) > cursor_of(id);
	bool has_archives = !discord_thread_parent(channel) && is_allowed(id);
	if (!snowflake(id) || (!behind && !has_archives))
		return;
	note_parent(id, channel);
	struct chat *chat = chat_for(id, id, server, CALLS_APART);
	chat->behind |= behind;
	if (has_archives)
		chat->archives_left = COUNT(archives);
}

void backlog_expect_servers(const cJSON *servers)
{
	cJSON_Delete(awaited_servers);
	awaited_servers = cJSON_CreateObject();
	json_each (server, servers)
		json_set(awaited_servers, json_text(server, "id"), cJSON_CreateTrue());
}

void backlog_catch_up_server(const cJSON *server)
{
	const char *id = json_text(server, "id");
	if (!json_get(awaited_servers, id)) /* the bot has just joined it */
		return;
	json_each (channel, json_get(server, "channels"))
		catch_up_channel(channel, id);
	json_each (thread, json_get(server, "threads"))
		catch_up_channel(thread, id);
	json_set(awaited_servers, id, NULL);
}

void backlog_checkpoint(void)
{
	if (!gateway_session() || !LIST_EMPTY(&chats) || json_first(awaited_servers))
		return;
	bool new_session = !json_is(cursor_get("session"), "id", json_string(gateway_session(), "id"));
	cursor_set("session", json_copy(gateway_session()), new_session);
	if (newest)
		cursor_advance_all(snowflake_at(newest - CURSOR_REORDER_WINDOW));
	newest = 0;
}
