#include "store/queue/retention.h"

#include "base/file/directory.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "store/queue/orphans.h"
#include "store/queue/queue.h"

#define MIB (1LL << 20)
#define RECORDS_PER_SWEEP 1024
#define SCATTER 0x9e3779b97f4a7c15ULL /* or ids that count upward would all roll alike */

static const struct {
	const char *name;
	struct quota quota;
} quotas[] = {
    {"seen", {.count = 15000, .bytes = 256 * MIB, .age = 30 * DAY}},
    {"skipped", {.count = 10000, .bytes = 256 * MIB, .age = 7 * DAY}},
    {"failed", {.count = 10000, .bytes = 1024 * MIB, .age = 90 * DAY}},
    {"outgoing/" CHANNEL_CLI "/new", {.age = 30 * DAY}},
};

static struct timer due;

static void sweep(void *context)
{
	for (size_t i = 0; i < COUNT(quotas); i++) {
		autofree char *directory = queue_path(quotas[i].name);
		directory_prune(directory, quotas[i].quota);
	}
	orphans_sweep();
}

static void sweep_if_due(void)
{
	if (due.running)
		sweep(NULL);
}

/* The id is the dice, so that a stage which lives for one message does its share too. */
void tidy_now_and_then(const char *id)
{
	static bool hooked;
	uint64_t roll = text_hash(id) * SCATTER >> 32;
	if (due.running || roll % RECORDS_PER_SWEEP)
		return;
	timer_start(&due, 5 * SECOND, sweep, NULL);
	if (!hooked)
		hooked = atexit(sweep_if_due) == 0;
}
