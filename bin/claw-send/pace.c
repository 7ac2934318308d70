#include "pace.h"

#include "base/process/clock.h"
#include "base/text/text.h"

#include <sys/queue.h>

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

struct block {
	uint64_t chat;
	long long until;
	LIST_ENTRY(block) link;
};

static LIST_HEAD(, block) blocks;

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

void pace_block(const char *key, long long wait)
{
	struct block *block = xcalloc(sizeof *block);
	*block = (struct block){.chat = text_hash(key), .until = clock_steady() + wait + 1};
	LIST_INSERT_HEAD(&blocks, block, link);
}

long long pace_blocked_for(const char *key)
{
	long long left = 0, now = clock_steady();
	for (struct block *block = LIST_FIRST(&blocks), *next; block; block = next) {
		next = LIST_NEXT(block, link);
		if (block->until <= now) {
			LIST_REMOVE(block, link);
			free(block);
		} else if (block->chat == text_hash(key)) {
			left = later(left, block->until - now);
		}
	}
	return left;
}
