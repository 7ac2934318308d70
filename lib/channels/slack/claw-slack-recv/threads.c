#include "threads.h"

#include "channel/cursor.h"
#include "message.h"

#define THREADS_KEPT 200
#define THREADS_ASKED 20 /* each takes a call, and Slack allows 50 a minute */

static char *key_of(const char *chat, const char *thread)
{
	return format("%s-%llu", chat, slack_position(thread));
}

static const cJSON *find(const char *chat, const char *thread)
{
	autofree char *key = key_of(chat, thread);
	return json_get(cursor_get("threads"), key);
}

bool thread_is_known(const char *chat, const char *thread)
{
	return find(chat, thread);
}

bool thread_is_ours(const char *chat, const char *thread)
{
	return json_true(find(chat, thread), "ours");
}

void thread_note(const char *chat, const char *thread, bool ours)
{
	if (!thread)
		return;
	autofree char *key = key_of(chat, thread);
	cursor_note("threads", key,
	            json_make("{chat: %s, ts: %s, ours: %p}", chat, thread,
	                      cJSON_CreateBool(ours || thread_is_ours(chat, thread))),
	            THREADS_KEPT);
}

void threads_before(struct strings *threads, const char *chat, unsigned long long position)
{
	int age = cJSON_GetArraySize(cursor_get("threads"));
	json_each (thread, cursor_get("threads"))
		if (age-- <= THREADS_ASKED && json_is(thread, "chat", chat) &&
		    slack_position(json_text(thread, "ts")) < position)
			strings_add(threads, json_text(thread, "ts"));
}
