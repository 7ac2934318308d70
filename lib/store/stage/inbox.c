#include "store/stage/inbox.h"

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
#include "store/stage/piped.h"
#include "store/stage/stage.h"

#include <unistd.h>

static const struct consumer *consumer;
static char *spool_kind, *spool;
static int lock = -1, status = EX_OK;
static bool begun, closed, input_ended;
static struct timer settling, rescanning, following;
static struct strings postponed; /* paths */

void inbox_blame(int blamed)
{
	if (!wiring.queued)
		status = blamed;
}

static void set_aside(const char *what, const char *error)
{
	log_warn("set aside %s in queue/failed: %s", what, error);
	inbox_blame(EX_DATAERR);
	consumer->set_aside(error);
}

/* A file that we may not even move stays where it is. It is reported once, and passed over. */
static void leave_alone(const char *path, const char *error)
{
	autofree char *reason = format("%s, and %s cannot be moved: remove it", error, path);
	autofree char *name = format("%016llx", (unsigned long long)text_hash(path));
	strings_add(&postponed, path);
	if (seen_has("stuck", name) || !failed_keep_line("", 0, consumer->lock, reason))
		return;
	set_aside(path_base(path), reason);
	seen_note("stuck", name);
}

static bool set_file_aside(const char *path, const char *error)
{
	if (failed_keep_file(path, consumer->lock, error))
		set_aside(path_base(path), error);
	else if (errno == ENOENT || file_error_may_pass(errno))
		return false;
	else
		leave_alone(path, error);
	return true;
}

static void hand_over(const char *path, cJSON *record, bool claimed)
{
	if (!record_is_progress(record)) {
		struct item *item = item_new(consumer->stage, path, record);
		item->claimed = claimed;
		if (record_is_doubtful(record) && !item->id) /* no doubt is left: we have the original */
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

static void admit(const char *path, bool claimed, bool finished)
{
	if (closed || item_known(path) || strings_have(&postponed, path))
		return;
	autofree char *error = NULL;
	cJSON *record = queue_read(path, &error);
	if (record) {
		hand_over(path, record, claimed);
	} else if (error && !finished) {
		return; /* we hear again when its writer closes it */
	} else if (!(error && set_file_aside(path, error)) && errno != ENOENT) {
		log_warn("cannot read %s: %s; trying again", path, strerror(errno));
		timer_start(&rescanning, SECOND, scan_all, NULL);
	}
}

static void scan(const char *queue, const char *state)
{
	autofree char *directory = format("%s/%s", queue, state);
	autostrings struct strings names = {0};
	queue_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		admit(path, text_equal(state, "cur"), true);
	}
}

static void settle(void *context);

static void settle_soon(void)
{
	timer_start(&settling, 0, settle, NULL);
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
	settle_soon();
}

static const char *own_spool(void)
{
	return spool ? spool : (spool = spool_create(spool_kind));
}

/* Where a record is kept while it is ours. Caller frees. */
static char *home_queue(const cJSON *record)
{
	if (!wiring.queued)
		return xstrdup(own_spool());
	autofree char *name =
	    text_equal(consumer->lock, "outgoing") ? queue_outgoing(record) : xstrdup(consumer->lock);
	return queue_path(name);
}

static char *move_home(const char *path, const cJSON *record, const char *state)
{
	autofree char *queue = home_queue(record);
	if (!queue)
		return NULL;
	autofree char *directory = format("%s/%s", queue, state);
	autofree char *moved = queue_move(path, directory);
	return moved && directory_sync(directory) ? xstrdup(moved) : NULL;
}

static void inherit_state(const char *queue, const char *state)
{
	autofree char *directory = format("%s/%s", queue, state);
	autostrings struct strings names = {0};
	queue_list(directory, &names);
	for (size_t i = 0; i < names.count && !closed; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autofree char *error = NULL;
		autojson cJSON *record = queue_read(path, &error);
		if (error && set_file_aside(path, error))
			continue;
		/* A terminal that queued a message waits at the queues, and runs the stages itself. */
		if (!wiring.queued && json_is(record, "channel", CHANNEL_CLI) && json_get(record, "chatId"))
			continue;
		autofree char *moved = record ? move_home(path, record, state) : NULL;
		if (!moved && errno == EPERM)
			leave_alone(path, strerror(errno));
		else if (!moved && errno != ENOENT)
			die(EX_TEMPFAIL, "cannot take over %s: %s", path, strerror(errno));
	}
}

static void inherit(const char *queue)
{
	inherit_state(queue, "cur");
	inherit_state(queue, "new");
	if (begun)
		scan_all(NULL);
}

static void new_file(void *context, const char *name, bool finished)
{
	const char *queue = context;
	if (!name) {
		scan(queue, "new");
	} else if (*name != '.') {
		autofree char *path = format("%s/new/%s", queue, name);
		admit(path, false, finished);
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

/* To a pipeline, the shared queues are a dead predecessor's too, if no -q stage holds them. */
static void inherit_queues(void *context)
{
	for (size_t i = 0; i < consumer->queues.count && lock_peek(lock); i++) {
		autofree char *queue = queue_path(consumer->queues.items[i]);
		inherit(queue);
	}
	lock_release(lock);
}

/* The wait is for whoever queued the record, who may be about to start a -q stage for it. */
static void inherit_queues_soon(void *context, const char *name, bool finished)
{
	if (!following.running)
		timer_start(&following, SECOND, inherit_queues, NULL);
}

static void follow_queues(void *context)
{
	watch_queues(inherit_queues_soon);
	inherit_queues(NULL);
}

static void begin(void *context)
{
	if (consumer->beginning)
		consumer->beginning();
	if (wiring.queued) {
		watch_queues(new_file);
	} else if (!wiring.no_keep) {
		inherit_queues(NULL);
		if (consumer->follows_queues) /* later, as a watch slows the exit of a short-lived stage */
			timer_start(&following, SECOND, follow_queues, NULL);
	}
	if (!wiring.no_keep)
		spool_adopt(spool_kind, inherit);
	begun = true;
	scan_all(NULL);
}

static bool anything_new(void)
{
	for (size_t i = 0; i < consumer->queues.count; i++) {
		autofree char *queue = queue_path(consumer->queues.items[i]);
		autofree char *new = format("%s/new", queue);
		autostrings struct strings names = {0};
		queue_list(new, &names);
		for (size_t j = 0; j < names.count; j++) {
			autofree char *path = format("%s/%s", new, names.items[j]);
			if (!strings_have(&postponed, path))
				return true;
		}
	}
	return false;
}

static void settle(void *context)
{
	if (closed || !input_ended || items_alive() || rescanning.running)
		return;
	if (wiring.queued && begun) {
		/* Whoever queued a record and then found the lock held is relying on this last look. */
		lock_release(lock);
		if (anything_new() && lock_try(lock)) {
			scan_all(NULL);
			return;
		}
	}
	inbox_close();
	consumer->drained(status);
}

static void end_input(void *context)
{
	input_ended = true;
	if (consumer->input_ended)
		consumer->input_ended();
	settle_soon();
}

static void begin_piped(void)
{
	if (!wiring.no_keep)
		own_spool(); /* by which `claw status` knows of us */
	begin(NULL);
}

static void piped_record(const char *path, cJSON *record)
{
	hand_over(path, record, false);
}

static void open_queues(void)
{
	static struct reader leash = {.ended = end_input};
	if (wiring.stay)
		reader_start(&leash, STDIN_FILENO);
	else if (wiring.once)
		end_input(NULL);

	if (lock_try(lock)) {
		begin(NULL);
	} else if (wiring.stay || !wiring.once) {
		log_in(NULL, wiring.stay ? LOG_DEBUG : LOG_WARN,
		       "another process holds queue/%s; standing by", consumer->lock);
		lock_await(lock, begin, NULL);
	}
}

void inbox_open(const struct consumer *wanted)
{
	consumer = wanted;
	spool_kind = format("%s-in", consumer->stage);
	items_open(settle_soon, set_file_aside);
	autofree char *held = queue_path(consumer->lock);
	if (!wiring.no_keep && (!directory_make(held) || (lock = lock_open(held)) < 0))
		die(EX_TEMPFAIL, "cannot open %s: %s", held, strerror(errno));

	if (wiring.queued)
		open_queues();
	else
		piped_open(&(struct piped){consumer->lock, consumer->takes_prompts, own_spool, begin_piped,
		                           piped_record, set_aside, end_input});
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
}

void inbox_postpone(struct item *item)
{
	static bool watching; /* only when needed, as inotify instances are few */
	if (!watching)
		settings_follow(settings_changed);
	watching = true;
	if (item->path)
		strings_add(&postponed, item->path);
	item_forget(item);
}

bool inbox_add(const cJSON *record)
{
	if (wiring.no_keep) {
		hand_over(NULL, json_copy(record), false);
		return true;
	}
	autofree char *queue = home_queue(record);
	autofree char *path = queue ? queue_commit(queue, record) : NULL;
	if (!path)
		return false;
	admit(path, false, true);
	return true;
}
