#include "store/queue/retention.h"

#include "base/file/directory.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "store/queue/orphans.h"
#include "store/queue/queue.h"

#define MIB (1LL << 20)
#define RECORDS_PER_SWEEP 1024
#define SCATTER 0x9e3779b97f4a7c15ULL /* spreads the hashes of consecutive ids */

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
	orphans_sweep(NULL);
}

static void sweep_if_due(void)
{
	if (due.running)
		sweep(NULL);
}

/* Sweep for 1 id in 1,024, chosen by hash, so that short-lived processes sweep too. */
void retention_sweep_sometimes(const char *id)
{
	static bool registered;
	uint64_t hash = text_hash(id) * SCATTER >> 32;
	if (due.running || hash % RECORDS_PER_SWEEP)
		return;
	timer_start(&due, 5 * SECOND, sweep, NULL);
	if (!registered)
		registered = atexit(sweep_if_due) == 0;
}
