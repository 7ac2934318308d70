#include "backlog.h"

#include "access/identity.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channel/intake.h"
#include "channels/discord/api.h"
#include "cursor.h"
#include "gateway.h"
#include "message.h"

#include <sys/queue.h>

#define PAGE 100
#define HELD_MAX 1000  /* past this, live messages are fetched like the missed ones */
#define CALLS_APART 25 /* Discord allows 50 a second */

/* The gateway lists no archived thread. These do: the public ones, and the bot's private ones. */
static const char *const archives[] = {"threads/archived/public",
                                       "users/@me/threads/archived/private"};

/* It exists only while it has work. */
struct chat {
	char *key;     /* the cursor's: the user of a direct chat, or else the channel */
	char *channel; /* NULL until a direct chat is opened */
	char *server, *bot;
	bool behind;
	size_t archives_left;
	unsigned long long fetched; /* the last id */
	cJSON *held;                /* live messages */
	int failures;
	struct timer timer;
	LIST_ENTRY(chat) link;
};

static LIST_HEAD(, chat) chats;
static cJSON *parents; /* by channel: a thread's parent, or null. No message says. */
static callback *on_emptied;

static void advance(void *context);

static void carry_on(struct chat *chat)
{
	chat->failures = 0;
	timer_start(&chat->timer, 0, advance, chat);
}

static void back_off(struct chat *chat, const char *what, const char *why)
{
	health_trouble("cannot %s: %s", what, why);
	timer_start(&chat->timer, clock_backoff(++chat->failures, 250, MINUTE), advance, chat);
}

/* True if the step will be tried again. One that never can succeed is passed over. */
static bool must_repeat(struct chat *chat, const struct call_result *result)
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
	enum intake result = intake_offer(record);
	if (result != INTAKE_FAILED && !chat->server)
		cursor_note_person(chat->key, result == INTAKE_TAKEN);
	return result != INTAKE_FAILED;
}

static unsigned long long id_of(const cJSON *message)
{
	return snowflake(json_string(message, "id"));
}

/* Moves the cursor past `last` once all that was offered is safe, or else backs off. */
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

static void paged(void *context, struct call_result *result, const cJSON *page, int code)
{
	struct chat *chat = context;
	unsigned long long last = 0;
	bool offered = true;
	for (const cJSON *message; offered && (message = oldest_after(page, last));) {
		offered = offer(chat, message);
		last = id_of(message);
	}
	if (must_repeat(chat, result) || !commit(chat, offered, last)) {
		chat->behind = true;
		return;
	}
	if (last > chat->fetched) {
		chat->fetched = last;
		chat->behind |= cJSON_GetArraySize(page) >= PAGE;
	}
	carry_on(chat);
}

static void opened(void *context, struct call_result *result, const cJSON *channel, int code)
{
	struct chat *chat = context;
	if (must_repeat(chat, result))
		return;
	if (!chat->channel)
		chat->channel = xstrdup(json_string(channel, "id"));
	chat->behind = chat->channel;
	carry_on(chat);
}

static void note_parent(const char *id, const cJSON *channel)
{
	const char *parent = discord_thread_parent(channel);
	json_set(parents, id, parent ? cJSON_CreateString(parent) : cJSON_CreateNull());
}

static void described(void *context, struct call_result *result, const cJSON *channel, int code)
{
	struct chat *chat = context;
	if (must_repeat(chat, result))
		return;
	note_parent(chat->key, channel);
	carry_on(chat);
}

static void archive_listed(void *context, struct call_result *result, const cJSON *archive,
                           int code)
{
	struct chat *chat = context;
	if (must_repeat(chat, result))
		return;
	json_each (thread, json_get(archive, "threads"))
		backlog_read_channel(thread, chat->server);
	chat->archives_left--;
	carry_on(chat);
}

static void release(struct chat *chat)
{
	unsigned long long last = 0;
	bool offered = true;
	json_each (message, chat->held) {
		last = id_of(message);
		if (last > chat->fetched && !(offered = offer(chat, message)))
			break;
	}
	if (!commit(chat, offered, last))
		return;
	LIST_REMOVE(chat, link);
	cJSON_Delete(chat->held);
	free(chat->key);
	free(chat->channel);
	free(chat->server);
	free(chat->bot);
	free(chat);
	if (LIST_EMPTY(&chats))
		on_emptied(NULL);
}

static void advance(void *context)
{
	struct chat *chat = context;
	autofree char *line = NULL;
	if (chat->behind && !chat->channel) {
		discord_open_direct(chat->key, opened, chat);
	} else if (chat->server && !json_get(parents, chat->key)) {
		line = format("GET /channels/%s", chat->channel);
		discord_call(line, (struct http_request){0}, described, chat);
	} else if (chat->behind) {
		chat->behind = false; /* before the call, for a new gap may open while it is out */
		line = format("GET /channels/%s/messages?after=%llu&limit=%d", chat->channel,
		              cursor_of(chat->key), PAGE);
		discord_call(line, (struct http_request){0}, paged, chat);
	} else if (chat->archives_left) {
		line = format("GET /channels/%s/%s?limit=%d", chat->channel,
		              archives[chat->archives_left - 1], PAGE);
		discord_call(line, (struct http_request){0}, archive_listed, chat);
	} else {
		release(chat);
	}
}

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
		    .key = xstrdup(key), .server = xstrdup(server), .held = cJSON_CreateArray()};
		LIST_INSERT_HEAD(&chats, chat, link);
		timer_start(&chat->timer, delay, advance, chat);
	}
	if (channel)
		replace(&chat->channel, xstrdup(channel));
	replace(&chat->bot, xstrdup(json_text(gateway_session(), "botId")));
	return chat;
}

void backlog_add(const cJSON *message)
{
	const char *server = json_string(message, "guild_id");
	const char *channel = json_string(message, "channel_id");
	if (!discord_is_for_us(message, server, self_in(server, json_text(gateway_session(), "botId"))))
		return;
	struct chat *chat =
	    chat_for(server ? channel : json_text(message, "author.id"), channel, server, 0);
	if (cJSON_GetArraySize(chat->held) < HELD_MAX)
		cJSON_AddItemToArray(chat->held, json_copy(message));
	else
		chat->behind = true;
}

void backlog_read_direct(const char *user)
{
	if (snowflake(user))
		chat_for(user, NULL, NULL, CALLS_APART)->behind = true;
}

static bool is_allowed(const char *channel)
{
	autostrings struct strings ids = {0};
	strings_add(&ids, channel);
	return identity_listed(DISCORD, "groups", &ids) ||
	       identity_listed(DISCORD, "open_groups", &ids);
}

void backlog_read_channel(const cJSON *channel, const char *server)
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

bool backlog_is_empty(void)
{
	return LIST_EMPTY(&chats);
}

void backlog_open(callback *emptied)
{
	on_emptied = emptied;
	parents = cJSON_CreateObject();
}
