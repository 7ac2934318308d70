#include "pace.h"

#include "base/process/clock.h"
#include "base/text/text.h"

/* Below the strictest limits, Telegram's: 1 a second a chat, 20 a minute a group, 30 a second. */
#define PRIVATE_GAP (1100LL)
#define GROUP_GAP (4 * SECOND)
#define GROUP_A_MINUTE 14
#define ALL_A_SECOND 15

static struct {
	uint64_t chat;
	long long at;
} recent[1024]; /* a ring */
static size_t counted;

static long long later(long long a, long long b)
{
	return a > b ? a : b;
}

void pace_count(const char *key)
{
	recent[counted % COUNT(recent)].chat = text_hash(key);
	recent[counted++ % COUNT(recent)].at = clock_steady();
}

long long pace_preview_wait(const char *key, bool group)
{
	uint64_t chat = text_hash(key);
	long long now = clock_steady(), ready = now;
	for (size_t age = 1, in_chat = 0; age <= counted && age <= COUNT(recent); age++) {
		size_t i = (counted - age) % COUNT(recent);
		if (age == ALL_A_SECOND)
			ready = later(ready, recent[i].at + SECOND);
		if (recent[i].chat != chat)
			continue;
		ready = later(ready, recent[i].at + (group ? GROUP_GAP : PRIVATE_GAP));
		if (group && ++in_chat == GROUP_A_MINUTE)
			ready = later(ready, recent[i].at + MINUTE);
	}
	return ready - now;
}
