#include "store/stage/outbox.h"

#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/queue/direct.h"
#include "store/queue/queue.h"
#include "store/settings/manifest.h"
#include "store/stage/filter.h"
#include "store/stage/offer.h"
#include "store/stage/sleep.h"
#include "store/stage/stage.h"

#include <sys/queue.h>
#include <unistd.h>

struct pending {
	cJSON *record;
	callback *done;
	void *context;
	bool added;
	STAILQ_ENTRY(pending) link;
};

static STAILQ_HEAD(, pending) uncommitted = STAILQ_HEAD_INITIALIZER(uncommitted);
static struct timer retry;
static int failures;

static enum bound direction;
static bool filtered; /* with -q, records are printed all the same, to the owner's filter */
static struct strings unsynced; /* queues */
static struct writer output;
static int closing_status = -1;

static void exit_if_closed(void *context)
{
	if (closing_status >= 0 && STAILQ_EMPTY(&uncommitted) && !output.pending.length)
		loop_exit(closing_status);
}

static void reader_gone(void *context)
{
	raise(SIGTERM);
	exit_if_closed(NULL);
}

void outbox_print(const char *line)
{
	writer_add(&output, line, strlen(line));
}

char *outbox_queue(const cJSON *record)
{
	autofree char *name =
	    direction == BOUND_FOR_AGENT ? xstrdup("incoming") : queue_outgoing(record);
	return queue_path(name);
}

/* What passes between a terminal and the agent is not filtered, in either direction. */
bool outbox_prints(const cJSON *record)
{
	bool for_terminal = direction == BOUND_FOR_CHAT && json_is(record, "channel", CHANNEL_CLI);
	return !wiring.queued || (filtered && !for_terminal);
}

/* A reply on a script's own channel is delivered once that script can read it. */
bool outbox_needs_offer(const cJSON *record)
{
	const char *channel = record_channel(record);
	if (filtered || direction == BOUND_FOR_AGENT || manifest_find(CHANNEL_MANIFESTS, channel))
		return true;
	return !text_equal(channel, CHANNEL_CLI) && (direct_output() || !output.open);
}

void outbox_open(const char *stage, enum bound bound)
{
	direction = bound;
	/* A stage that has slept had no filter, and a new one waits for a restart, as in the others. */
	filtered = wiring.queued && stage_supervised() && !sleep_was_resumed() &&
	           filter_open(bound == BOUND_FOR_AGENT ? "incoming" : "outgoing");
	offers_open(stage);
	if (wiring.queued && !filtered)
		return;
	output = (struct writer){.broken = reader_gone, .flushed = exit_if_closed};
	writer_start(&output, STDOUT_FILENO);
}

static void needs_sync(const char *queue)
{
	strings_add_once(&unsynced, queue);
}

bool outbox_add(const cJSON *record)
{
	if (!outbox_prints(record)) {
		autofree char *queue = outbox_queue(record);
		autofree char *path = queue_add(queue, record);
		if (path)
			needs_sync(queue);
		return path;
	}
	autofree char *line = record_line(record);
	if (!line)
		return false;
	if (!wiring.no_keep && outbox_needs_offer(record)) {
		const char *spool = offer_keep(record);
		if (!spool)
			return false;
		needs_sync(spool);
	}
	outbox_print(line);
	return true;
}

bool outbox_sync(void)
{
	for (size_t i = 0; i < unsynced.count; i++)
		if (!queue_sync(unsynced.items[i]))
			return false;
	strings_free(&unsynced);
	return true;
}

static const cJSON *largest_field(const cJSON *record)
{
	const cJSON *largest = NULL;
	size_t most = 0;
	json_each (field, record) {
		autofree char *json = json_print(field);
		if (strlen(field->string) + strlen(json) > most) {
			most = strlen(field->string) + strlen(json);
			largest = field;
		}
	}
	return largest;
}

/* A reply carries its message's unknown fields, so the text may not be what is too long. */
static void shorten_to_fit(cJSON *record)
{
	for (;;) {
		autofree char *line = record_line(record);
		if (line)
			return;
		const cJSON *field = largest_field(record);
		if (!text_equal(field->string, "message")) {
			log_warn("%s: too long, so its field %s is left out", record_id(record), field->string);
			cJSON_DeleteItemFromObjectCaseSensitive(record, field->string);
			continue;
		}
		autofree char *start = text_clip(record_message(record), 100000);
		autofree char *cut =
		    format("%s\n\n(The rest is past claw's limit for one message.)", start);
		json_set_string(record, "message", cut);
	}
}

static bool try_commit(struct pending *pending)
{
	pending->added = pending->added || outbox_add(pending->record);
	if (!pending->added && errno == EFBIG) {
		shorten_to_fit(pending->record);
		pending->added = outbox_add(pending->record);
	}
	return pending->added && outbox_sync();
}

static void commit_waiting(void *context)
{
	for (struct pending *first; !retry.running && (first = STAILQ_FIRST(&uncommitted));) {
		if (!try_commit(first)) {
			log_warn("%s: cannot commit: %s; trying again", record_id(first->record),
			         strerror(errno));
			timer_start(&retry, clock_backoff(++failures, 250, MINUTE), commit_waiting, NULL);
			return;
		}
		failures = 0;
		STAILQ_REMOVE_HEAD(&uncommitted, link);
		if (first->done)
			first->done(first->context);
		cJSON_Delete(first->record);
		free(first);
	}
	exit_if_closed(NULL);
}

void outbox_commit(cJSON *record, callback *done, void *context)
{
	struct pending *pending = xcalloc(sizeof *pending);
	*pending = (struct pending){.record = record, .done = done, .context = context};
	STAILQ_INSERT_TAIL(&uncommitted, pending, link);
	commit_waiting(NULL);
}

void outbox_put_progress(const cJSON *progress)
{
	if (!outbox_prints(progress)) {
		autofree char *queue = outbox_queue(progress);
		queue_put_progress(queue, progress);
	} else if (!output.pending.length) { /* drop progress while the reader is behind */
		autofree char *line = record_line(progress);
		outbox_print(line ? line : "");
	}
}

void outbox_drop_progress(const cJSON *about)
{
	if (!wiring.queued)
		return;
	autofree char *queue = outbox_queue(about);
	queue_drop_progress(queue, record_id(about));
}

void outbox_close(int status)
{
	closing_status = status;
	exit_if_closed(NULL);
}
