#include "lookup.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channels/slack/api.h"
#include "markup.h"
#include "message.h"
#include "socket.h"
#include "threads.h"

#define TIMEOUT (3 * SECOND) /* the message waits meanwhile */

struct lookup {
	cJSON *message;
	char *id; /* whose name is wanted; NULL for the thread's first message */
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

static void on_answer(void *context, struct call_result *result, const cJSON *body)
{
	autofree struct lookup *lookup = context;
	autofree char *id = lookup->id;
	const cJSON *root = json_first(json_get(body, "messages"));
	if (!body)
		log_debug("cannot look up %s: %s", id ? id : "a thread", result->reason);
	if (id)
		slack_note_name(id, name_in(body, id));
	else
		json_set(lookup->message, LOOKUP_ROOT,
		         json_is(root, "ts", slack_thread_of(lookup->message)) ? json_copy(root)
		                                                               : cJSON_CreateNull());
	lookup->done(lookup->context);
}

/* A thread's session sees it once. Talk that cannot be for the bot is not worth a call. */
static bool lacks_root(const char *chat, const cJSON *message)
{
	const char *thread = slack_thread_of(message);
	return thread && !json_get(message, LOOKUP_ROOT) && !thread_is_known(chat, thread) &&
	       (slack_is_direct(chat) || strchr(json_text(message, "text"), '@') ||
	        json_is(message, "parent_user_id", socket_bot()));
}

static char *first_unnamed(const cJSON *message)
{
	char *id = slack_first_unnamed(message);
	return id || !json_get(message, LOOKUP_ROOT)
	           ? id
	           : slack_first_unnamed(json_get(message, LOOKUP_ROOT));
}

bool lookup_is_needed(const char *chat, const cJSON *message)
{
	autofree char *id = first_unnamed(message);
	return (id || lacks_root(chat, message)) && slack_is_allowed(chat, json_text(message, "user"));
}

void lookup_start(const char *chat, cJSON *message, callback *done, void *context)
{
	char *id = first_unnamed(message);
	struct lookup *lookup = xmalloc(sizeof *lookup);
	*lookup = (struct lookup){message, id, done, context};
	if (!id)
		slack_call("conversations.history",
		           json_make("{channel: %s, latest: %s, inclusive: true, limit: 1}", chat,
		                     slack_thread_of(message)),
		           TIMEOUT, on_answer, lookup);
	else if (*id == 'U' || *id == 'W')
		slack_call("users.info", json_make("{user: %s}", id), TIMEOUT, on_answer, lookup);
	else
		slack_call("conversations.info", json_make("{channel: %s}", id), TIMEOUT, on_answer,
		           lookup);
}
