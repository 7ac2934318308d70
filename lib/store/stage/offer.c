#include "store/stage/offer.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "store/queue/direct.h"
#include "store/queue/failed.h"
#include "store/queue/freeze.h"
#include "store/queue/queue.h"
#include "store/queue/retention.h"
#include "store/queue/seen.h"
#include "store/queue/spool.h"
#include "store/settings/home.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#include <fcntl.h>
#include <sys/queue.h>
#include <unistd.h>

#define SKIP_AFTER MINUTE
#define READER_CHECKS 10

struct offer {
	char *id;
	long long expires;
	STAILQ_ENTRY(offer) link;
};

static STAILQ_HEAD(, offer) offers = STAILQ_HEAD_INITIALIZER(offers);
static struct timer expiry, reader_check;

static char *kind, *spool;

static void note_if_direct(void)
{
	static bool noted;
	if (direct_output() && spool && !noted)
		noted = spool_mark_direct(spool);
}

/* Check early and often: the reader starts with us, and may die before we first print. */
static void check_reader(void *context)
{
	static int checks;
	note_if_direct();
	if (!direct_output() && ++checks < READER_CHECKS)
		timer_start(&reader_check, clock_backoff(checks, 5, SECOND), check_reader, NULL);
}

void offers_open(const char *stage)
{
	kind = format("%s" SPOOL_OFFERS, stage);
	if (!wiring.queued)
		check_reader(NULL);
}

static void skip_if_untaken(const char *id)
{
	autofree char *path = spool_offer_path(spool, id);
	autofree char *skipped = home_path("queue/skipped/%s", path_base(path));
	/* With no filter, a record that the reader has not seen is only delayed, so keep it. */
	bool late = direct_output() && !seen_has("run", id) && !seen_has("send", id);
	if (!late && file_exists(path) && directory_make_parent(skipped) &&
	    rename_record(path, skipped))
		log_info("%s: skipped: no claw program took it from the pipe", id);
	retention_sweep_sometimes(id);
}

static void expire(void *context)
{
	struct offer *oldest;
	while ((oldest = STAILQ_FIRST(&offers)) && oldest->expires <= clock_steady()) {
		STAILQ_REMOVE_HEAD(&offers, link);
		skip_if_untaken(oldest->id);
		free(oldest->id);
		free(oldest);
	}
	if (oldest)
		timer_start(&expiry, oldest->expires - clock_steady(), expire, NULL);
}

static void start_expiry(const char *id)
{
	struct offer *offer = xcalloc(sizeof *offer);
	*offer = (struct offer){.id = xstrdup(id), .expires = clock_steady() + SKIP_AFTER};
	STAILQ_INSERT_TAIL(&offers, offer, link);
	if (!expiry.running)
		timer_start(&expiry, SKIP_AFTER, expire, NULL);
}

static char *own_path(const char *id)
{
	if (!spool && !(spool = spool_create(kind)))
		return NULL;
	note_if_direct();
	return spool_offer_path(spool, id);
}

/* An offer is named by its id, so its mtime keeps the order. The kernel's own is too coarse. */
static bool write_offer(const char *queue, const char *path, const cJSON *record, long long order)
{
	if (!queue_write(queue, path, record))
		return false;
	struct timespec time = {order / 1000000, order % 1000000 * 1000};
	utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0);
	return true;
}

const char *offer_keep(const cJSON *record)
{
	autofree char *path = own_path(record_id(record));
	if (!path)
		return NULL;
	if (file_exists(path)) /* of two records with one id the first counts, here too */
		return spool;
	if (!write_offer(spool, path, record, clock_unique_us()))
		return NULL;
	start_expiry(record_id(record));
	return spool;
}

static bool pass_to_queue(const char *path, const cJSON *record)
{
	autofree char *queue = outbox_queue(record);
	autofree char *target = spool_path_in(queue, path);
	return queue_make(queue) && rename_record(path, target) && queue_sync(queue);
}

static bool print_again(const char *path, const cJSON *record)
{
	autofree char *line = record_line(record);
	if (line && !outbox_needs_offer(record)) {
		outbox_print(line);
		return unlink(path) == 0;
	}
	autofree char *target = line ? own_path(record_id(record)) : NULL;
	if (!target || !rename_record(path, target))
		return false;
	start_expiry(record_id(record));
	outbox_print(line);
	return queue_sync(spool);
}

static void set_aside(const char *path, const char *error)
{
	log_warn("setting %s aside in queue/failed: %s", path, error);
	failed_keep_file(path, "spool", error);
}

/* claw's own notices must arrive, so they are never marked doubtful. */
static bool is_own_notice(const cJSON *record)
{
	return json_get(record, "error") || text_in(json_text(record, "kind"), "notice alert");
}

/* An offer that went to a filter is doubtful: the filter dropped it, or a crash cut it off. */
static bool reoffer(const char *dead, const char *path, cJSON *record, const char *order)
{
	if (!spool_is_direct(dead) && !is_own_notice(record) && !record_is_doubtful(record)) {
		json_set(record, "doubtful", cJSON_CreateTrue());
		if (!write_offer(dead, path, record, strtoll(order, NULL, 10)) || !queue_sync(dead))
			return false;
	}
	return outbox_prints(record) ? print_again(path, record) : pass_to_queue(path, record);
}

static void reoffer_spool(const char *dead)
{
	autostrings struct strings paths = {0};
	autostrings struct strings by_time = {0};
	queue_list(dead, "new", &paths);
	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.items[i];
		struct stat status;
		if (stat(path, &status) == 0)
			strings_take(&by_time, format("%016lld %s", platform_modified(&status), path));
		else if (errno != ENOENT)
			die(EX_TEMPFAIL, "cannot offer %s again: %s", path, strerror(errno));
	}
	strings_sort(&by_time);

	for (size_t i = 0; i < by_time.count; i++) {
		char *order = by_time.items[i], *path = strchr(order, ' ');
		*path++ = '\0';
		autofree char *error = NULL;
		autojson cJSON *record = queue_read(path, &error);
		if (record && reoffer(dead, path, record, order))
			log_info("%s: offered again", record_id(record));
		else if (error || (record && errno == EFBIG))
			set_aside(path, error ? error : strerror(errno));
		else if (errno != ENOENT) /* ENOENT: a reader has just taken it */
			die(EX_TEMPFAIL, "cannot offer %s again: %s", path, strerror(errno));
	}
}

void outbox_reoffer(void)
{
	if (!wiring.no_keep)
		spool_adopt(kind, reoffer_spool);
}
