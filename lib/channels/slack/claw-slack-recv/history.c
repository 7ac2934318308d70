#include "history.h"

#include "channel/cursor.h"
#include "message.h"
#include "threads.h"

#include <limits.h>

#define FIRST_PAGE 200
#define LATER_PAGE 999 /* the most that Slack gives */

struct history history_begin(const char *chat, cJSON *found)
{
	return (struct history){.chat = chat, .after = cursor_of(chat), .found = found};
}

bool history_is_complete(const struct history *history)
{
	return history->has_top && !history->threads.count;
}

/* Older messages than the cursor are asked for too, as their threads may have new replies. */
void history_ask(const struct history *history, slack_done *done, void *context)
{
	cJSON *arguments = json_make("{channel: %s, limit: %d, cursor: %s}", history->chat,
	                             history->page ? LATER_PAGE : FIRST_PAGE, history->page);
	if (history->has_top) {
		autofree char *oldest = slack_ts(history->after);
		json_set_string(arguments, "oldest", oldest);
		json_set_string(arguments, "ts", history->threads.items[history->threads.count - 1]);
	}
	slack_call(history->has_top ? "conversations.replies" : "conversations.history", arguments, 0,
	           done, context);
}

static void drop_last(struct strings *threads)
{
	replace(&threads->items[--threads->count], NULL);
	if (!threads->count)
		strings_free(threads);
}

void history_take(struct history *history, const cJSON *body)
{
	unsigned long long position = ULLONG_MAX; /* of the last one: outside threads, the oldest */
	json_each (message, json_get(body, "messages")) {
		position = slack_position(json_string(message, "ts"));
		if (position > history->after && slack_is_from_person(message))
			cJSON_AddItemToArray(history->found, json_copy(message));
		if (!history->has_top &&
		    slack_position(json_string(message, "latest_reply")) > history->after)
			strings_add(&history->threads, json_text(message, "ts"));
	}
	const char *next = json_text(body, "response_metadata.next_cursor");
	bool goes_on = *next && (history->has_top || position > history->after ||
	                         position > threads_oldest(history->chat));
	replace(&history->page, goes_on ? xstrdup(next) : NULL);
	if (goes_on)
		return;
	if (history->has_top)
		drop_last(&history->threads);
	history->has_top = true;
}
