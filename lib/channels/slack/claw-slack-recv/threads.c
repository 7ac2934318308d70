#include "threads.h"

#include "base/text/text.h"
#include "channel/cursor.h"
#include "message.h"

#include <limits.h>

#define THREADS_KEPT 5000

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

unsigned long long thread_seen(const char *chat, const char *thread)
{
	return strtoull(json_text(find(chat, thread), "seen"), NULL, 10);
}

void thread_note(const char *chat, const char *thread, bool ours, unsigned long long seen)
{
	if (!thread)
		return;
	unsigned long long before = thread_seen(chat, thread);
	autofree char *key = key_of(chat, thread),
	              *text = format("%llu", seen > before ? seen : before);
	cursor_note("threads", key,
	            json_make("{seen: %s, ours: %p}", text,
	                      cJSON_CreateBool(ours || thread_is_ours(chat, thread))),
	            THREADS_KEPT);
}

unsigned long long threads_oldest(const char *chat)
{
	autofree char *prefix = format("%s-", chat);
	unsigned long long oldest = ULLONG_MAX;
	json_each (thread, cursor_get("threads")) {
		if (!text_starts(thread->string, prefix))
			continue;
		unsigned long long position = strtoull(thread->string + strlen(prefix), NULL, 10);
		oldest = position < oldest ? position : oldest;
	}
	return oldest;
}
