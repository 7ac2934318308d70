#include "lookup.h"

#include "base/log.h"
#include "channels/slack/api.h"
#include "markup.h"
#include "message.h"
#include "socket.h"
#include "threads.h"

#define TIMEOUT (3 * SECOND) /* the message waits meanwhile */
#define REPLIES_QUOTED 50

struct lookup {
	const char *chat;
	cJSON *message;
	char *id; /* whose name is wanted, or NULL */
	callback *done;
	void *context;
};

static const char *name_in(const cJSON *body, const char *id)
{
	static const char *const paths[] = {"user.profile.display_name", "user.real_name", "user.name",
	                                    "channel.name"};
	for (size_t i = 0; i < COUNT(paths); i++)
		if (*json_text(body, paths[i]))
			return json_text(body, paths[i]);
	return id;
}

static void finish(struct lookup *lookup)
{
	lookup->done(lookup->context);
	free(lookup->id);
	free(lookup);
}

static void on_name(void *context, struct call_result *result, const cJSON *body)
{
	struct lookup *lookup = context;
	if (!body)
		log_debug("cannot look up %s: %s", lookup->id, result->reason);
	slack_note_name(lookup->id, name_in(body, lookup->id));
	finish(lookup);
}

static void on_root(void *context, struct call_result *result, const cJSON *body)
{
	struct lookup *lookup = context;
	const cJSON *root = json_first(json_get(body, "messages"));
	bool found = json_is(root, "ts", slack_thread_of(lookup->message));
	json_set(json_get(lookup->message, LOOKUP_EARLIER), "root",
	         found ? json_copy(root) : cJSON_CreateNull());
	finish(lookup);
}

static void keep_if_unseen(cJSON *earlier, const cJSON *message, unsigned long long seen)
{
	cJSON *replies = json_get(earlier, "replies");
	if (slack_position(json_string(message, "ts")) <= seen)
		return;
	if (!slack_thread_of(message))
		json_set(earlier, "root", json_copy(message));
	else if (!json_is(message, "user", socket_bot()))
		cJSON_AddItemToArray(replies, json_copy(message));
	if (cJSON_GetArraySize(replies) > REPLIES_QUOTED) {
		cJSON_DeleteItemFromArray(replies, 0);
		json_add_number(earlier, "skipped", 1);
	}
}

static void ask_for_replies(struct lookup *lookup, const char *page);

/* Slack may refuse a channel's replies to a bot. The first message is in the history too. */
static void on_replies(void *context, struct call_result *result, const cJSON *body)
{
	struct lookup *lookup = context;
	const char *thread = slack_thread_of(lookup->message);
	const char *next = json_text(body, "response_metadata.next_cursor");
	unsigned long long seen = thread_seen(lookup->chat, thread);
	cJSON *earlier = json_get(lookup->message, LOOKUP_EARLIER);
	if (!body)
		log_warn("cannot read the earlier replies in a thread: %s", result->reason);
	json_each (message, json_get(body, "messages"))
		keep_if_unseen(earlier, message, seen);
	if (*next)
		ask_for_replies(lookup, next);
	else if (!seen && !json_get(earlier, "root"))
		slack_call(
		    "conversations.history",
		    json_make("{channel: %s, latest: %s, inclusive: true, limit: 1}", lookup->chat, thread),
		    TIMEOUT, on_root, lookup);
	else
		finish(lookup);
}

static void ask_for_replies(struct lookup *lookup, const char *page)
{
	const char *thread = slack_thread_of(lookup->message);
	unsigned long long seen = thread_seen(lookup->chat, thread);
	autofree char *oldest = seen ? slack_ts(seen) : NULL;
	slack_call("conversations.replies",
	           json_make("{channel: %s, ts: %s, oldest: %s, latest: %s, limit: 200, cursor: %s}",
	                     lookup->chat, thread, oldest, json_text(lookup->message, "ts"), page),
	           TIMEOUT, on_replies, lookup);
}

/* Talk that cannot be for the bot is not worth a call, nor is a thread of which it gets all. */
static bool lacks_earlier(const char *chat, const cJSON *message)
{
	const char *thread = slack_thread_of(message);
	unsigned long long seen = thread_seen(chat, thread);
	if (!thread || json_get(message, LOOKUP_EARLIER) ||
	    seen >= slack_position(json_string(message, "ts")))
		return false;
	if (slack_is_direct(chat))
		return !seen;
	return strchr(json_text(message, "text"), '@') ||
	       (!seen && json_is(message, "parent_user_id", socket_bot()));
}

static char *first_unnamed(const cJSON *message)
{
	char *id = slack_first_unnamed(message); /* which covers the earlier texts, but not authors */
	const cJSON *root = json_get(message, LOOKUP_EARLIER ".root");
	if (!id && root)
		id = slack_first_unnamed(root);
	json_each (reply, json_get(message, LOOKUP_EARLIER ".replies"))
		if (!id)
			id = slack_first_unnamed(reply);
	return id;
}

bool lookup_is_needed(const char *chat, const cJSON *message)
{
	autofree char *id = first_unnamed(message);
	return (id || lacks_earlier(chat, message)) &&
	       slack_is_allowed(chat, json_text(message, "user"));
}

void lookup_start(const char *chat, cJSON *message, callback *done, void *context)
{
	char *id = first_unnamed(message);
	struct lookup *lookup = xmalloc(sizeof *lookup);
	*lookup = (struct lookup){chat, message, id, done, context};
	if (!id) {
		json_set(message, LOOKUP_EARLIER, json_make("{replies: []}"));
		ask_for_replies(lookup, NULL);
	} else if (*id == 'U' || *id == 'W') {
		slack_call("users.info", json_make("{user: %s}", id), TIMEOUT, on_name, lookup);
	} else {
		slack_call("conversations.info", json_make("{channel: %s}", id), TIMEOUT, on_name, lookup);
	}
}
