#include "pace.h"

#include "base/process/clock.h"
#include "base/text/text.h"

#include <sys/queue.h>

/* Telegram is the strictest: 1 a second in a chat, 20 a minute in a group, 30 a second in all. */
#define PRIVATE_GAP (1100LL)
#define GROUP_GAP (4 * SECOND)
#define GROUP_A_MINUTE 14
#define ALL_A_SECOND 15

static struct {
	uint64_t chat;
	long long at;
} recent[1024];
static size_t counted;

struct hold {
	uint64_t chat;
	long long until;
	LIST_ENTRY(hold) link;
};

static LIST_HEAD(, hold) holds;

static long long later(long long a, long long b)
{
	return a > b ? a : b;
}

void pace_count(const char *key)
{
	recent[counted % COUNT(recent)].chat = text_hash(key);
	recent[counted++ % COUNT(recent)].at = clock_steady();
}

long long pace_spare(const char *key, bool group)
{
	uint64_t chat = text_hash(key);
	long long now = clock_steady(), ready = now;
	for (size_t age = 1, here = 0; age <= counted && age <= COUNT(recent); age++) {
		size_t i = (counted - age) % COUNT(recent);
		if (age == ALL_A_SECOND)
			ready = later(ready, recent[i].at + SECOND);
		if (recent[i].chat != chat)
			continue;
		ready = later(ready, recent[i].at + (group ? GROUP_GAP : PRIVATE_GAP));
		if (group && ++here == GROUP_A_MINUTE)
			ready = later(ready, recent[i].at + MINUTE);
	}
	return ready - now;
}

void pace_hold(const char *key, long long wait)
{
	struct hold *hold = xcalloc(sizeof *hold);
	*hold = (struct hold){.chat = text_hash(key), .until = clock_steady() + wait + 1};
	LIST_INSERT_HEAD(&holds, hold, link);
}

long long pace_held(const char *key)
{
	long long left = 0, now = clock_steady();
	for (struct hold *hold = LIST_FIRST(&holds), *next; hold; hold = next) {
		next = LIST_NEXT(hold, link);
		if (hold->until <= now) {
			LIST_REMOVE(hold, link);
			free(hold);
		} else if (hold->chat == text_hash(key)) {
			left = later(left, hold->until - now);
		}
	}
	return left;
}
