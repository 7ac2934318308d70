#include "access/guest_limit.h"

#include "base/log.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/queue/capacity.h"

#define MESSAGES_EACH 30 /* a minute */
#define MESSAGES_IN_ALL 300
#define GUESTS_REMEMBERED 1024

/* Refusal notices add to the backlog. From these sizes on, a guest gets only one, or none. */
#define BACKLOG_FOR_ONE_NOTICE (2 * BACKLOG_FOR_GUESTS)
#define BACKLOG_FOR_SILENCE (10 * BACKLOG_FOR_GUESTS)

/* Counts by when messages were written, so that catching up after downtime is not a flood. */
struct rate {
	long long since;
	int count;
};

struct guest {
	uint64_t id_hash;
	struct rate rate;
	long long told_at; /* of the last refusal; 0 once a message is accepted */
};

static struct guest *guest_with_id(const char *id)
{
	static struct guest guests[GUESTS_REMEMBERED];
	static size_t added;
	uint64_t hash = text_hash(id);
	for (size_t i = 0; i < COUNT(guests); i++)
		if (guests[i].id_hash == hash)
			return &guests[i];
	struct guest *oldest = &guests[added++ % COUNT(guests)];
	*oldest = (struct guest){.id_hash = hash};
	return oldest;
}

static bool rate_allows(struct rate *rate, long long written, int most)
{
	if (llabs(written - rate->since) >= MINUTE)
		*rate = (struct rate){.since = written};
	return rate->count++ < most;
}

static char *capacity_refusal(size_t backlog)
{
	if (backlog < BACKLOG_FOR_GUESTS && capacity_on_disk())
		return NULL;
	if (backlog >= BACKLOG_FOR_ONE_NOTICE)
		return xstrdup("This will not be read, as too many messages are waiting. Nor will any more "
		               "until there is room: send them again later.");
	return format("This will not be read, as %s. Send it again later.",
	              backlog < BACKLOG_FOR_GUESTS ? "the disk is nearly full"
	                                           : "too many messages are waiting");
}

bool guest_within_limits(const cJSON *record, char **notice)
{
	static struct rate everyone;
	const char *channel = record_channel(record), *sender = json_text(record, "senderId");
	struct guest *guest = guest_with_id(sender);
	long long written = json_integer(record, "timestamp");
	if (!written)
		written = clock_now();
	bool too_fast = !rate_allows(&guest->rate, written, MESSAGES_EACH) ||
	                !rate_allows(&everyone, written, MESSAGES_IN_ALL);
	if (too_fast && llabs(written - guest->told_at) < MINUTE)
		return false;

	size_t backlog = capacity_backlog(channel);
	autofree char *why = too_fast ? xstrdup("Too many messages. This one will not be read, nor any "
	                                        "more from the same minute: send them again later.")
	                              : capacity_refusal(backlog);
	if (!why) {
		guest->told_at = 0;
		return true;
	}
	if (guest->told_at && backlog >= BACKLOG_FOR_ONE_NOTICE)
		return false;
	log_in(channel, LOG_INFO, "%s: refused: no room for guest %s: %s", record_id(record), sender,
	       why);
	guest->told_at = written;
	*notice = backlog < BACKLOG_FOR_SILENCE ? xstrdup(why) : NULL;
	return false;
}
