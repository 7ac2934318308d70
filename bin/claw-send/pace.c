#include "pace.h"

#include "base/process/clock.h"
#include "base/text/text.h"

/* Below the strictest limits, Telegram's: 1 a second a chat, 20 a minute a group, 30 a second. */
#define PRIVATE_GAP (1100LL)
#define GROUP_GAP (4 * SECOND)
#define GROUP_A_MINUTE 14
#define ALL_A_SECOND 15

/* Telegram allows a chat 40 in 30 seconds, over all its topics. */
#define TYPING_CALLS 4
#define TYPING_WINDOW (10 * SECOND)

#define KEPT 1024

/* The latest calls, in a ring. */
static struct calls {
	struct {
		uint64_t chat;
		long long at;
	} recent[KEPT];
	size_t counted;
} messages, typing;

static long long later(long long a, long long b)
{
	return a > b ? a : b;
}

static void count(struct calls *calls, const char *key)
{
	calls->recent[calls->counted % KEPT].chat = text_hash(key);
	calls->recent[calls->counted++ % KEPT].at = clock_steady();
}

/* How long until a chat, or with no `key` all of them, has had fewer than `most` in `window`. */
static long long wait_for(const struct calls *calls, const char *key, size_t most, long long window)
{
	uint64_t chat = key ? text_hash(key) : 0;
	for (size_t age = 1; age <= calls->counted && age <= KEPT; age++) {
		size_t i = (calls->counted - age) % KEPT;
		if ((!key || calls->recent[i].chat == chat) && !--most)
			return later(0, calls->recent[i].at + window - clock_steady());
	}
	return 0;
}

void pace_count(const char *key)
{
	count(&messages, key);
}

long long pace_preview_wait(const char *key, bool group)
{
	long long wait = later(wait_for(&messages, NULL, ALL_A_SECOND, SECOND),
	                       wait_for(&messages, key, 1, group ? GROUP_GAP : PRIVATE_GAP));
	return group ? later(wait, wait_for(&messages, key, GROUP_A_MINUTE, MINUTE)) : wait;
}

long long pace_take_typing(const char *key)
{
	long long wait = wait_for(&typing, key, TYPING_CALLS, TYPING_WINDOW);
	if (!wait)
		count(&typing, key);
	return wait;
}
