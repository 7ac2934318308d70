#include "store/stage/inbox_private.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/process/loop.h"
#include "store/queue/queue.h"
#include "store/queue/retention.h"
#include "store/queue/seen.h"

#include <search.h>
#include <unistd.h>

static void *paths, *ids; /* tsearch trees */
static size_t alive, left_for_later;

static int by_bytes(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void set_path(struct item *item, char *path)
{
	if (item->path)
		tdelete(item->path, &paths, by_bytes);
	replace(&item->path, path);
	if (path)
		tsearch(path, &paths, by_bytes);
}

struct item *item_new(const char *stage, const char *path, cJSON *record)
{
	struct item *item = xcalloc(sizeof *item);
	static unsigned long arrivals;
	*item = (struct item){.stage = stage, .order = arrivals++, .record = record};
	set_path(item, xstrdup(path));
	if (!tfind(record_id(record), &ids, by_bytes))
		tsearch(item->id = xstrdup(record_id(record)), &ids, by_bytes);
	alive++;
	return item;
}

bool item_known(const char *path)
{
	return tfind(path, &paths, by_bytes);
}

size_t items_alive(void)
{
	return alive;
}

size_t items_left_for_later(void)
{
	return left_for_later;
}

void item_set_held(struct item *item, enum held held)
{
	left_for_later -= item->held == HELD;
	left_for_later += held == HELD;
	item->held = held;
	if (held) {
		inbox_follow_settings();
		inbox_check_drained_soon();
	}
}

bool item_load(struct item *item)
{
	autofree char *error = NULL;
	return item->record || (item->record = queue_read(item->path, &error));
}

void item_unload(struct item *item)
{
	if (item->path) {
		cJSON_Delete(item->record);
		item->record = NULL;
	}
}

void item_forget(struct item *item)
{
	item_set_held(item, NOT_HELD);
	set_path(item, NULL);
	if (item->id)
		tdelete(item->id, &ids, by_bytes);
	free(item->id);
	cJSON_Delete(item->record);
	free(item);
	if (--alive == left_for_later)
		inbox_check_drained_soon();
}

static char *queue_of(const struct item *item)
{
	autofree char *state = path_parent(item->path);
	return path_parent(state);
}

/* With an `error`, the file itself is at fault: set it aside, so that it blocks no others. */
static enum claim claim_failed(struct item *item, const char *error)
{
	if (!error && (errno == EPERM || errno == EFBIG))
		error = strerror(errno);
	if ((error && inbox_set_aside(item->path, error)) ||
	    (errno == ENOENT && !file_exists(item->path))) {
		item_forget(item);
		return CLAIM_GONE;
	}
	log_warn("cannot claim %s: %s; trying again", item->path, strerror(errno));
	return CLAIM_LATER;
}

enum claim item_claim(struct item *item, bool durable)
{
	if (!item->path)
		return CLAIM_OURS;
	autofree char *error = NULL;
	if (!item->record && !(item->record = queue_read(item->path, &error)))
		return claim_failed(item, error);

	enum seen seen = seen_mark(item->stage, record_id(item->record), item->path);
	/* Linux refuses a link to another user's file, so replace it with a copy of our own. */
	if (seen == SEEN_ERROR && (errno == EPERM || errno == EMLINK) && item_save(item))
		seen = seen_mark(item->stage, record_id(item->record), item->path);
	if (seen == SEEN_ERROR)
		return claim_failed(item, NULL);
	if (seen == SEEN_BEFORE && !item->claimed) {
		log_info("%s: dropped a duplicate", record_id(item->record));
		item_finish(item, false);
		return CLAIM_GONE;
	}

	autofree char *queue = queue_of(item);
	autofree char *cur = format("%s/cur", queue);
	if (!item->claimed) {
		char *moved = queue_move(item->path, cur);
		if (!moved)
			return claim_failed(item, NULL);
		set_path(item, moved);
		item->claimed = true;
	}
	return !durable || directory_sync(cur) ? CLAIM_OURS : claim_failed(item, NULL);
}

void item_unclaim(struct item *item)
{
	autofree char *queue = item->path ? queue_of(item) : NULL;
	autofree char *new = queue ? format("%s/new", queue) : NULL;
	char *moved = new ? queue_move(item->path, new) : NULL;
	if (moved) {
		set_path(item, moved);
		item->claimed = false;
	}
}

struct item **items_array(void)
{
	return xcalloc((alive + 1) * sizeof(struct item *));
}

static bool sync_directories(struct item **items)
{
	autostrings struct strings synced = {0};
	for (; *items; items++) {
		autofree char *directory = (*items)->path ? path_parent((*items)->path) : NULL;
		if (!directory || strings_have(&synced, directory))
			continue;
		if (!directory_sync(directory))
			return false;
		strings_add(&synced, directory);
	}
	return true;
}

static bool write_record(const struct item *item)
{
	autofree char *queue = item->path ? queue_of(item) : NULL;
	return !queue || queue_write(queue, item->path, item->record);
}

bool item_save(struct item *item)
{
	return write_record(item) && (!item->path || directory_sync_parent(item->path));
}

bool items_save(struct item **items)
{
	bool written = true;
	for (size_t i = 0; items[i]; i++)
		written &= write_record(items[i]);
	return sync_directories(items) && written;
}

bool item_may_be_saved(const struct item *item)
{
	return item->id && !seen_has(item->stage, item->id);
}

bool item_put_back(struct item *item)
{
	if (!item->path)
		return true;
	/* Its marker is a link to the old file, beside which the new one would be a duplicate. */
	if (!item_save(item) || !seen_forget(item->stage, record_id(item->record)))
		return false;
	item_unclaim(item);
	directory_sync_parent(item->path);
	return true;
}

struct removal {
	struct item *item;
	bool durable;
	int failures;
	struct timer retry;
};

/* Retry without end: at the next start, a file left in cur/ would be taken for unfinished work. */
static void remove_file(void *context)
{
	struct removal *removal = context;
	const char *path = removal->item->path;
	if (path && (!seen_sync() || (unlink(path) && errno != ENOENT) ||
	             (removal->durable && !directory_sync_parent(path) && errno != ENOENT))) {
		log_warn("cannot retire %s: %s; trying again", path, strerror(errno));
		timer_start(&removal->retry, clock_backoff(++removal->failures, 250, MINUTE), remove_file,
		            removal);
		return;
	}
	item_forget(removal->item);
	free(removal);
}

void item_finish(struct item *item, bool durable)
{
	retention_sweep_sometimes(record_id(item->record));
	struct removal *removal = xcalloc(sizeof *removal);
	*removal = (struct removal){.item = item, .durable = durable};
	remove_file(removal);
}

void items_finish(struct item **items)
{
	bool removed = !*items || seen_sync();
	for (size_t i = 0; removed && items[i]; i++)
		removed = !items[i]->path || unlink(items[i]->path) == 0;
	removed = removed && sync_directories(items);
	for (; *items; items++) {
		retention_sweep_sometimes(record_id((*items)->record));
		if (removed)
			item_forget(*items);
		else
			item_finish(*items, true);
	}
}
