#include "store/stage/inbox_private.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/queue/seen.h"
#include "store/queue/spool.h"
#include "store/settings/settings.h"
#include "store/stage/sleep.h"
#include "store/stage/stage.h"

#include <unistd.h>

static const struct consumer *consumer;
static char *spool_kind, *spool;
static int lock = -1, status = EX_OK;
static bool begun, closed, input_ended, awaiting_holder;
static struct strings own_channels; /* before inbox_begin, only their records are taken over */
static struct timer drained_check, rescan, takeover;
static struct strings postponed; /* paths */

void inbox_set_status(int exit_status)
{
	if (!wiring.queued)
		status = exit_status;
}

void inbox_report_set_aside(const char *what, const char *error)
{
	log_warn("set aside %s in queue/failed: %s", what, error);
	inbox_set_status(EX_DATAERR);
	consumer->set_aside(error);
}

/* A file that we are not allowed to move is reported once, and then ignored. */
static void ignore_immovable(const char *path, const char *error)
{
	autofree char *reason = format("%s, and %s cannot be moved: remove it", error, path);
	autofree char *name = text_digest("%s", path);
	strings_add(&postponed, path);
	if (seen_has("stuck", name) || !failed_keep_line("", 0, consumer->lock, reason))
		return;
	inbox_report_set_aside(path_base(path), reason);
	seen_note("stuck", name);
}

bool inbox_set_aside(const char *path, const char *error)
{
	if (failed_keep_file(path, consumer->lock, error))
		inbox_report_set_aside(path_base(path), error);
	else if (errno == ENOENT || file_error_is_transient(errno))
		return false;
	else
		ignore_immovable(path, error);
	return true;
}

void inbox_deliver(const char *path, cJSON *record, bool claimed)
{
	if (!record_is_progress(record)) {
		struct item *item = item_new(consumer->stage, path, record);
		item->claimed = claimed;
		if (record_is_doubtful(record) && !item->id) /* we have the original already */
			item_finish(item, false);
		else
			consumer->arrived(item);
		return;
	}
	if (path)
		unlink(path);
	if (consumer->progress)
		consumer->progress(record);
	cJSON_Delete(record);
}

static void scan_all(void *context);

static void load_file(const char *path, bool claimed, bool finished)
{
	if (closed || item_known(path) || strings_have(&postponed, path))
		return;
	autofree char *error = NULL;
	cJSON *record = queue_read(path, &error);
	if (record) {
		inbox_deliver(path, record, claimed);
	} else if (error && !finished) {
		return; /* another event comes when its writer closes it */
	} else if (!(error && inbox_set_aside(path, error)) && errno != ENOENT) {
		log_warn("cannot read %s: %s; trying again", path, strerror(errno));
		timer_start(&rescan, SECOND, scan_all, NULL);
	}
}

static void scan(const char *queue, const char *state)
{
	autostrings struct strings paths = {0};
	queue_list(queue, state, &paths);
	for (size_t i = 0; i < paths.count; i++)
		load_file(paths.items[i], text_equal(state, "cur"), true);
}

static void scan_all(void *context)
{
	for (size_t i = 0; wiring.queued && i < consumer->queues.count; i++) {
		autofree char *queue = queue_path(consumer->queues.items[i]);
		scan(queue, "cur");
		scan(queue, "new");
	}
	if (spool) {
		scan(spool, "cur");
		scan(spool, "new");
	}
	inbox_check_drained_soon();
}

const char *inbox_spool(void)
{
	return spool ? spool : (spool = spool_create(spool_kind));
}

/* The queue or spool that holds a record while this stage has it. Caller frees. */
static char *own_queue(const cJSON *record)
{
	if (!wiring.queued)
		return xstrdup(inbox_spool());
	autofree char *name =
	    text_equal(consumer->lock, "outgoing") ? queue_outgoing(record) : xstrdup(consumer->lock);
	return queue_path(name);
}

static char *move_to_own_queue(const char *path, const cJSON *record, const char *state)
{
	autofree char *queue = own_queue(record);
	if (!queue)
		return NULL;
	autofree char *directory = format("%s/%s", queue, state);
	autofree char *moved = queue_move(path, directory);
	return moved && directory_sync(directory) ? xstrdup(moved) : NULL;
}

static void take_over_state(const char *queue, const char *state)
{
	autostrings struct strings paths = {0};
	queue_list(queue, state, &paths);
	for (size_t i = 0; i < paths.count && !closed; i++) {
		const char *path = paths.items[i];
		autofree char *error = NULL;
		autojson cJSON *record = queue_read(path, &error);
		if (error && inbox_set_aside(path, error))
			continue;
		if (own_channels.count && !strings_have(&own_channels, record_channel(record)))
			continue;
		/* Leave a terminal's message: it expects its reply in a queue, and runs the stages. */
		if (!wiring.queued && json_is(record, "channel", CHANNEL_CLI) && json_get(record, "chatId"))
			continue;
		autofree char *moved = record ? move_to_own_queue(path, record, state) : NULL;
		if (!moved && errno == EPERM)
			ignore_immovable(path, strerror(errno));
		else if (!moved && errno != ENOENT)
			die(EX_TEMPFAIL, "cannot take over %s: %s", path, strerror(errno));
	}
}

static void take_over(const char *queue)
{
	take_over_state(queue, "cur");
	take_over_state(queue, "new");
	if (begun || own_channels.count)
		scan_all(NULL);
}

void inbox_begin_channel(const char *channel)
{
	if (strings_have(&own_channels, channel))
		return;
	strings_add(&own_channels, channel);
	spool_adopt(spool_kind, take_over);
}

static void on_new_file(void *context, const char *name, bool finished)
{
	const char *queue = context;
	if (!name) {
		scan(queue, "new");
	} else if (*name != '.') {
		autofree char *path = format("%s/new/%s", queue, name);
		load_file(path, false, finished);
	}
}

static void watch_queues(watch_fn *changed)
{
	for (size_t i = 0; i < consumer->queues.count; i++) {
		char *queue = queue_path(consumer->queues.items[i]);
		autofree char *new = format("%s/new", queue);
		queue_make(queue);
		watch_directory(new, changed, queue);
	}
}

static void take_over_queues(void *context);

static void on_holder_gone(void *context)
{
	awaiting_holder = false;
	take_over_queues(NULL);
}

/* A stage in a pipeline also takes over the shared queues, once no -q stage holds them. */
static void take_over_queues(void *context)
{
	if (awaiting_holder)
		return;
	if (!lock_peek(lock)) {
		awaiting_holder = true;
		lock_await(lock, on_holder_gone, NULL);
		return;
	}
	for (size_t i = 0; i < consumer->queues.count; i++) {
		autofree char *queue = queue_path(consumer->queues.items[i]);
		take_over(queue);
	}
	lock_release(lock);
}

/* Wait a second, as the record's writer may be about to start a -q stage for it. */
static void take_over_queues_soon(void *context, const char *name, bool finished)
{
	if (!takeover.running)
		timer_start(&takeover, SECOND, take_over_queues, NULL);
}

static void follow_queues(void *context)
{
	watch_queues(take_over_queues_soon);
	take_over_queues(NULL);
}

void inbox_begin(void *context)
{
	strings_free(&own_channels);
	if (consumer->beginning)
		consumer->beginning();
	if (wiring.queued) {
		watch_queues(on_new_file);
	} else if (!wiring.no_keep) {
		take_over_queues(NULL);
		if (consumer->follows_queues) /* later, as a watch slows the exit of a short-lived stage */
			timer_start(&takeover, SECOND, follow_queues, NULL);
	}
	if (!wiring.no_keep)
		spool_adopt(spool_kind, take_over);
	begun = true;
	scan_all(NULL);
}

static bool anything_new(void)
{
	for (size_t i = 0; i < consumer->queues.count; i++) {
		autofree char *queue = queue_path(consumer->queues.items[i]);
		autostrings struct strings paths = {0};
		queue_list(queue, "new", &paths);
		for (size_t j = 0; j < paths.count; j++)
			if (!strings_have(&postponed, paths.items[j]) && !item_known(paths.items[j]))
				return true;
	}
	return false;
}

static void check_drained(void *context)
{
	if (closed || !input_ended || items_alive() > items_left_for_later() || rescan.running)
		return;
	if (wiring.queued && begun) {
		/* Look again: a writer that found the lock held has left its record to us. */
		lock_release(lock);
		if (anything_new() && lock_try(lock)) {
			scan_all(NULL);
			return;
		}
	}
	if (items_alive())
		inbox_set_status(EX_TEMPFAIL);
	inbox_close();
	consumer->drained(status);
}

void inbox_check_drained_soon(void)
{
	timer_start(&drained_check, 0, check_drained, NULL);
}

void inbox_end_input(void *context)
{
	input_ended = true;
	if (consumer->input_ended)
		consumer->input_ended();
	inbox_check_drained_soon();
}

static bool may_sleep(void)
{
	return !items_alive() && consumer->may_sleep();
}

static void open_queues(void)
{
	static struct reader stay_input = {.ended = inbox_end_input};
	if (wiring.stay)
		reader_start(&stay_input, STDIN_FILENO);
	else if (wiring.once)
		inbox_end_input(NULL);
	if (consumer->may_sleep)
		sleep_when_idle(may_sleep);

	if (lock_try(lock)) {
		inbox_begin(NULL);
	} else if (wiring.stay || !wiring.once) {
		log_in(NULL, wiring.stay ? LOG_DEBUG : LOG_WARN,
		       "another process holds queue/%s; standing by", consumer->lock);
		lock_await(lock, inbox_begin, NULL);
	}
}

void inbox_open(const struct consumer *wanted)
{
	consumer = wanted;
	spool_kind = format("%s-in", consumer->stage);
	autofree char *held = queue_path(consumer->lock);
	if (!wiring.no_keep && (!directory_make(held) || (lock = sleep_lock_open(held)) < 0))
		die(EX_TEMPFAIL, "cannot open %s: %s", held, strerror(errno));

	if (wiring.queued)
		open_queues();
	else
		piped_open(consumer);
}

void inbox_close(void)
{
	closed = true;
	piped_close();
}

static void settings_changed(void *context)
{
	strings_free(&postponed);
	scan_all(NULL);
	if (consumer->settings_changed)
		consumer->settings_changed();
}

void inbox_follow_settings(void)
{
	static bool watching; /* start only when needed, as a user has few inotify instances */
	if (!watching)
		settings_follow(settings_changed);
	watching = true;
}

void inbox_postpone(struct item *item)
{
	inbox_follow_settings();
	if (item->path)
		strings_add(&postponed, item->path);
	item_forget(item);
}

bool inbox_add(const cJSON *record)
{
	if (wiring.no_keep) {
		inbox_deliver(NULL, json_copy(record), false);
		return true;
	}
	autofree char *queue = own_queue(record);
	autofree char *path = queue ? queue_commit(queue, record) : NULL;
	if (!path)
		return false;
	load_file(path, false, true);
	return true;
}
