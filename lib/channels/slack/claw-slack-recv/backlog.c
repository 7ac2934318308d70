#include "backlog.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/cursor.h"
#include "channel/health.h"
#include "channel/intake.h"
#include "channel/recent.h"
#include "history.h"
#include "lookup.h"
#include "message.h"
#include "socket.h"
#include "threads.h"

#include <sys/queue.h>

/* Added to a live message. */
#define ENVELOPE "claw_envelope"
#define IS_EDIT "claw_is_edit"

#define WAITING_MAX 1000 /* past this, live messages are fetched like the missed ones */

/* A chat is on the list only while it has work to do. */
struct chat {
	char *id;
	cJSON *waiting; /* its messages, live and fetched */
	bool behind;    /* its history must be read, from the start */
	bool reading;
	struct history history;
	int failures;
	struct timer timer;
	LIST_ENTRY(chat) link;
};

static LIST_HEAD(, chat) chats;
static unsigned long long newest; /* the last live message, until the cursor records it */

/* The list of the bot's chats, which is read at each new connection. */
static struct {
	bool reading, again;
	char *page;
	int failures;
	struct timer timer;
} listing;

static void advance(void *context);

static void next_step(void *context)
{
	struct chat *chat = context;
	timer_start(&chat->timer, 0, advance, chat);
}

/* How long to wait before a call is made again. 0 if it worked, or if it never will. */
static long long retry_delay(const struct call_result *result, int *failures, const char *what)
{
	if (result->kind == RESULT_RATE_LIMITED)
		return result->wait;
	if (result->kind == RESULT_REFUSED)
		log_warn("cannot read %s, and may have missed messages: %s", what, result->reason);
	if (result->kind == RESULT_OK || result->kind == RESULT_REFUSED)
		return *failures = 0;
	health_trouble("cannot read %s: %s", what, result->reason);
	return clock_backoff(++*failures, 250, MINUTE);
}

static unsigned long long position_of(const cJSON *message)
{
	return slack_position(json_string(message, json_get(message, IS_EDIT) ? "edited.ts" : "ts"));
}

static int compare_positions(const void *first, const void *second)
{
	unsigned long long a = position_of(*(cJSON *const *)first),
	                   b = position_of(*(cJSON *const *)second);
	return (a > b) - (a < b);
}

static void sort(cJSON *messages)
{
	size_t count = (size_t)cJSON_GetArraySize(messages);
	autofree cJSON **sorted = xcalloc((count + 1) * sizeof(cJSON *));
	for (size_t i = 0; i < count; i++)
		sorted[i] = cJSON_DetachItemFromArray(messages, 0);
	qsort((void *)sorted, count, sizeof(cJSON *), compare_positions);
	for (size_t i = 0; i < count; i++)
		cJSON_AddItemToArray(messages, sorted[i]);
}

static void on_page(void *context, struct call_result *result, const cJSON *body)
{
	struct chat *chat = context;
	long long delay = retry_delay(result, &chat->failures, "a chat's history");
	if (!delay)
		history_take(&chat->history, body);
	chat->reading = !history_is_complete(&chat->history);
	if (!chat->reading)
		sort(chat->waiting);
	timer_start(&chat->timer, delay, advance, chat);
}

/* In a channel, each piece of a long paste would open a thread. The rest joins the first's. */
static void follow_paste(cJSON *record)
{
	static cJSON *previous; /* if it was unfinished */
	if (json_is(record, "threadId", json_text(record, "messageId")) && previous) {
		json_set_string(record, "threadId", json_text(previous, "threadId"));
		if (!written_together(previous, record))
			json_set_string(record, "threadId", json_text(record, "messageId"));
	}
	if (json_true(record, "unfinished")) {
		cJSON_Delete(previous);
		previous = json_copy(record);
	}
}

static bool offer(const char *chat, const cJSON *message)
{
	autojson cJSON *record = slack_message_record(
	    message,
	    (struct surroundings){chat, socket_bot(), thread_is_ours(chat, slack_thread_of(message)),
	                          json_get(message, LOOKUP_EARLIER)});
	if (json_get(message, IS_EDIT))
		json_set_number(record, "edited", (double)position_of(message) / 1000);
	else
		follow_paste(record);
	unsigned long long seen =
	    slack_is_command(record) ? 0 : slack_position(json_text(message, "ts"));
	enum intake result = intake_offer(record);
	if (result == INTAKE_TAKEN)
		thread_note(chat, json_string(record, "threadId"), !slack_thread_of(message), seen);
	return result != INTAKE_FAILED;
}

/* Once it is committed. Other people's talk is not worth a write, and may be read again. */
static void finish_message(const char *chat, const cJSON *message)
{
	bool matters = slack_is_direct(chat) || strchr(json_text(message, "text"), '@') ||
	               thread_is_known(chat, slack_thread_of(message));
	if (matters && !json_get(message, IS_EDIT))
		cursor_advance(chat, position_of(message));
	if (json_get(message, ENVELOPE))
		socket_acknowledge(json_text(message, ENVELOPE), NULL);
}

/* Commits the waiting messages, up to one that needs a look-up. */
static void store_waiting(struct chat *chat)
{
	int offered = 0;
	cJSON *message = chat->waiting->child;
	for (; message && !lookup_is_needed(chat->id, message) && offer(chat->id, message); offered++)
		message = message->next;
	if (!offered || !intake_sync()) {
		health_trouble("cannot store a message: %s", strerror(errno));
		timer_start(&chat->timer, clock_backoff(++chat->failures, 250, MINUTE), advance, chat);
		return;
	}
	while (offered--) {
		finish_message(chat->id, chat->waiting->child);
		cJSON_DeleteItemFromArray(chat->waiting, 0);
	}
	next_step(chat);
}

static void checkpoint(void)
{
	if (!newest || listing.reading || !LIST_EMPTY(&chats))
		return;
	cursor_advance_all(newest - CURSOR_REORDER_WINDOW * 1000);
	newest = 0;
}

/* Takes the chat's next step. Each step schedules this again when it ends. */
static void advance(void *context)
{
	struct chat *chat = context;
	if (chat->behind && !chat->reading) {
		chat->behind = false; /* now, as a new connection may set it again meanwhile */
		chat->reading = true;
		chat->history = history_begin(chat->id, chat->waiting);
	}
	if (chat->reading) {
		history_ask(&chat->history, on_page, chat);
	} else if (chat->waiting->child && lookup_is_needed(chat->id, chat->waiting->child)) {
		lookup_start(chat->id, chat->waiting->child, next_step, chat);
	} else if (chat->waiting->child) {
		store_waiting(chat);
	} else {
		LIST_REMOVE(chat, link);
		cJSON_Delete(chat->waiting);
		free(chat->id);
		free(chat);
		checkpoint();
	}
}

static struct chat *chat_for(const char *id)
{
	struct chat *chat;
	LIST_FOREACH (chat, &chats, link)
		if (text_equal(chat->id, id))
			return chat;
	chat = xcalloc(sizeof *chat);
	*chat = (struct chat){.id = xstrdup(id), .waiting = cJSON_CreateArray()};
	LIST_INSERT_HEAD(&chats, chat, link);
	next_step(chat);
	return chat;
}

static bool is_worth_reading(const char *chat, const char *user)
{
	return slack_is_allowed(chat, slack_is_direct(chat) ? user : NULL);
}

bool backlog_add(const cJSON *event, const char *envelope_id)
{
	const char *id = json_text(event, "channel");
	/* A link's preview, or a reply in its thread, is reported as a change too. */
	bool edit = json_is(event, "subtype", "message_changed") && json_get(event, "message.edited") &&
	            !json_is(event, "message.text", json_string(event, "previous_message.text"));
	const cJSON *message = edit ? json_get(event, "message") : event;
	if (!json_is(event, "type", "message") || !*id || !slack_is_from_person(message))
		return false;
	struct chat *chat = chat_for(id);
	bool full = cJSON_GetArraySize(chat->waiting) >= WAITING_MAX;
	if (full || listing.reading)
		chat->behind |= is_worth_reading(id, json_text(message, "user"));
	if (full)
		return true;
	cJSON *copy = json_copy(message);
	json_set_string(copy, ENVELOPE, envelope_id);
	json_set(copy, IS_EDIT, edit ? cJSON_CreateTrue() : NULL);
	cJSON_AddItemToArray(chat->waiting, copy);
	if (!edit)
		newest = position_of(copy);
	return true;
}

static void list_chats(void *context);

static void on_chats(void *context, struct call_result *result, const cJSON *body)
{
	long long delay = retry_delay(result, &listing.failures, "the list of chats");
	json_each (chat, json_get(body, "channels"))
		if (is_worth_reading(json_text(chat, "id"), json_text(chat, "user")))
			chat_for(json_text(chat, "id"))->behind = true;
	const char *next = json_text(body, "response_metadata.next_cursor");
	if (!delay)
		replace(&listing.page, *next ? xstrdup(next) : NULL);
	listing.reading = delay || listing.page || listing.again;
	if (listing.reading)
		timer_start(&listing.timer, delay, list_chats, NULL);
	checkpoint();
}

static void list_chats(void *context)
{
	if (!listing.page)
		listing.again = false;
	slack_call("users.conversations",
	           json_make("{types: %s, exclude_archived: true, limit: 200, cursor: %s}",
	                     "im,mpim,private_channel,public_channel", listing.page),
	           0, on_chats, NULL);
}

void backlog_catch_up(void)
{
	struct chat *chat;
	LIST_FOREACH (chat, &chats, link)
		chat->behind |= chat->reading; /* what it has read so far may end before the gap */
	listing.again = true;
	if (listing.reading)
		return;
	listing.reading = true;
	list_chats(NULL);
}
