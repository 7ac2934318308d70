/*
 * The inbox of a stage in a pipeline: reads stdin, and takes each record over from its producer.
 *
 * A script wants only the answers to its own input. So a runner takes over old records only once it
 * knows that it is in no script: a claw program writes its input or reads its output.
 */
#include "store/stage/inbox_private.h"

#include "base/file/file.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/queue/direct.h"
#include "store/queue/failed.h"
#include "store/queue/freeze.h"
#include "store/queue/queue.h"
#include "store/queue/spool.h"
#include "store/record/lines.h"
#include "store/settings/manifest.h"
#include "store/stage/stage.h"

#include <sys/stat.h>
#include <unistd.h>

#define READER_CHECKS 10
#define CHECKS_BEFORE_SPOOL 7 /* 0.3 s, so that a quick script does not pay for making one */

static const struct consumer *consumer;
static struct reader input;
static struct record_lines records;
static struct timer reader_check, retry;
static enum {
	UNDECIDED,
	RECORDS,
	PROMPTS
} mode;
static bool begun, ended;
static size_t line_number;
static cJSON *uncommitted; /* records read from the pipe and not yet committed */
static int failures;

static void begin_records(void)
{
	timer_stop(&reader_check);
	if (begun)
		return;
	begun = true;
	if (!wiring.no_keep)
		inbox_spool(); /* make it now, as `claw status` finds a pipeline by its spool */
	inbox_begin(NULL);
}

/* The reader starts with us, so it may take a moment to announce itself. */
static void check_reader(void *context)
{
	static int checks;
	if (direct_output())
		begin_records();
	else if (++checks < READER_CHECKS)
		timer_start(&reader_check, clock_backoff(checks, 5, SECOND), check_reader, NULL);
	if (checks == CHECKS_BEFORE_SPOOL && !wiring.no_keep)
		inbox_spool();
}

/* If no filter changed the record, the producer's file is already the synced copy that we need. */
static char *move_unchanged(const char *offer, const char *spool, const cJSON *record)
{
	autofree char *line = record_line(record);
	autofree char *path = spool_path_in(spool, offer);
	autobuf struct buf kept = {0};
	bool same = line && file_read(offer, &kept, STREAM_LINE_MAX) && text_equal(line, kept.data);
	return same && rename_record(offer, path) ? xstrdup(path) : NULL;
}

/* Its receiver keeps it too, and may have it run elsewhere if we die. So our successor must ask. */
static char *keep_remote(const char *spool, const cJSON *record)
{
	autojson cJSON *copy = json_copy(record);
	json_set(copy, "doubtful", cJSON_CreateTrue());
	return queue_commit(spool, copy);
}

static char *take_over(cJSON *record)
{
	const char *spool = inbox_spool();
	if (!spool)
		return NULL;
	if (json_true(record, "remote"))
		return keep_remote(spool, record);
	autofree char *offer = spool_find_offer(record_id(record));
	char *path = offer ? move_unchanged(offer, spool, record) : NULL;
	/* The rename needs no sync of its own: claiming the record syncs it. */
	return path ? path : spool_take_offer(spool, record);
}

static void commit_waiting(void *context)
{
	while (uncommitted->child) {
		autofree char *path = take_over(uncommitted->child);
		if (!path && errno != EFBIG) {
			log_warn("%s: cannot take it over: %s; trying again", record_id(uncommitted->child),
			         strerror(errno));
			reader_pause(&input, true);
			timer_start(&retry, clock_backoff(++failures, 250, MINUTE), commit_waiting, NULL);
			return;
		}
		inbox_deliver(path, cJSON_DetachItemFromArray(uncommitted, 0), false);
	}
	if (failures)
		reader_pause(&input, false);
	failures = 0;
	if (ended)
		inbox_end_input(NULL);
}

static void refuse_line(const char *line, size_t length, const char *error)
{
	autofree char *what = format("line %zu of the input", line_number);
	if (!wiring.no_keep && !failed_keep_line(line, length, consumer->lock, error))
		log_warn("cannot keep %s: %s", what, strerror(errno));
	inbox_report_set_aside(what, error);
}

/* Broken JSON must be refused, not run as a prompt from the owner. */
static bool looks_like_record(const char *text)
{
	text += strspn(text, "[" TEXT_SPACE);
	return !*text || (*text == '{' && strchr("\"}", text[1 + strspn(text + 1, TEXT_SPACE)]));
}

static bool is_from_producer(const cJSON *record)
{
	autofree char *offer = spool_find_offer(record_id(record));
	return offer || record_is_doubtful(record);
}

/* Whether a receiver made it, and has left no offer in this home. */
static bool is_remote(const cJSON *record)
{
	if (!consumer->takes_prompts || !*record_id(record) || !json_get(record, "messageId") ||
	    !manifest_find(CHANNEL_MANIFESTS, record_channel(record)))
		return false;
	autofree char *offer = spool_find_offer(record_id(record));
	return !offer;
}

static bool is_on_own_channel(const cJSON *record)
{
	return !json_is(record, "channel", CHANNEL_CLI) &&
	       !manifest_find(CHANNEL_MANIFESTS, record_channel(record));
}

static void refuse_long_line(const char *line, size_t length)
{
	autofree char *error = format("longer than the limit of %zu MiB",
	                              (line ? RECORD_MESSAGE_MAX : STREAM_LINE_MAX) >> 20);
	refuse_line(line ? line : "", line ? length : 0, error);
}

static void read_record(void *context, const char *line, size_t length)
{
	if (!line) {
		refuse_long_line(NULL, 0);
		return;
	}
	autofree char *error = NULL;
	cJSON *record = record_parse(line, length, &error);
	if (!record) {
		refuse_line(line, length, error);
		return;
	}
	if (json_get(record, "failure")) { /* piped in from queue/failed, to be tried again */
		json_set(record, "failure", NULL);
		json_set(record, "id", NULL);
	}
	bool remote = is_remote(record);
	json_set(record, "remote", remote ? cJSON_CreateTrue() : NULL);
	record_give_id(record);
	if (!begun && (remote || is_from_producer(record)))
		begin_records();
	else if (!begun && !wiring.no_keep && is_on_own_channel(record))
		inbox_begin_channel(record_channel(record));
	if (wiring.no_keep || record_is_progress(record)) {
		inbox_deliver(NULL, record, false);
		return;
	}
	cJSON_AddItemToArray(uncommitted, record);
	if (!retry.running)
		commit_waiting(NULL);
}

static void read_line(void *context, const char *line, size_t length)
{
	line_number++;
	autofree char *text = line && mode != RECORDS ? text_from_bytes(line, length) : NULL;
	if (text && text_blank(text))
		return;
	if (mode == UNDECIDED) {
		bool is_text = text && strlen(line) == length; /* UTF-16 has NULs */
		mode = consumer->takes_prompts && is_text && !looks_like_record(text) ? PROMPTS : RECORDS;
		if (mode == PROMPTS)
			timer_stop(&reader_check);
	}

	if (mode == RECORDS) {
		record_lines_add(&records, line, length);
	} else if (!text || strlen(text) > RECORD_MESSAGE_MAX) {
		refuse_long_line(line, length);
	} else {
		cJSON *record = record_new(CHANNEL_CLI, text);
		json_set_string(record, "kind", "prompt");
		inbox_deliver(NULL, record, false);
	}
}

static void end_of_input(void *context)
{
	record_lines_flush(&records);
	struct stat status; /* a runner that is given /dev/null can only be meant for old records */
	bool null = mode == UNDECIDED && fstat(STDIN_FILENO, &status) == 0 && S_ISCHR(status.st_mode);
	if (null || (mode != PROMPTS && direct_output()))
		begin_records();
	timer_stop(&reader_check);
	ended = true;
	if (!retry.running)
		inbox_end_input(NULL);
}

void piped_open(const struct consumer *wanted)
{
	consumer = wanted;
	uncommitted = cJSON_CreateArray();
	records.take = read_record;
	input = (struct reader){.line = read_line, .ended = end_of_input};
	if (!wiring.no_keep)
		direct_announce();
	reader_start(&input, STDIN_FILENO);
	if (!consumer->takes_prompts)
		begin_records();
	else if (!isatty(STDIN_FILENO))
		timer_start(&reader_check, 5, check_reader, NULL);
}

void piped_close(void)
{
	reader_stop(&input);
	timer_stop(&reader_check);
	timer_stop(&retry);
}
