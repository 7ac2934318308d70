/*
 * Each part is a file that names its bundle, so a successor joins exactly what we would have, under
 * the same id. It lets nothing more join, because that id may be committed already, and its
 * consumer would drop the longer copy. Every part is marked as seen before any is removed.
 */
#include "channel/held.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/fetch.h"
#include "channel/join.h"
#include "store/queue/failed.h"
#include "store/queue/orphans.h"
#include "store/queue/queue.h"
#include "store/queue/seen.h"
#include "store/settings/home.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#include <sys/queue.h>
#include <unistd.h>

#define ALBUM_WAIT SECOND
#define TEXT_WAIT 1500
#define PARTS_MAX 256 /* in one message */
#define HELD_MAX 1000 /* parts in all */

struct bundle {
	cJSON *parts;
	struct strings paths;
	bool inherited, leaving;
	int failures;
	struct timer timer; /* runs while more parts are awaited; once leaving, until the next try */
	TAILQ_ENTRY(bundle) link;
};

static TAILQ_HEAD(bundles, bundle) bundles = TAILQ_HEAD_INITIALIZER(bundles); /* oldest first */
#define each_bundle(b)                                                                             \
	for (struct bundle * (b) = TAILQ_FIRST(&bundles); (b); (b) = TAILQ_NEXT(b, link))

static char *area;
static int held_count;
static bool unsynced;
static struct timer releasing;

static bool same(const cJSON *a, const cJSON *b, const char *field)
{
	return text_equal(json_string(a, field), json_string(b, field));
}

static bool in_same_chat(const struct bundle *bundle, const cJSON *record)
{
	return same(bundle->parts->child, record, "chatId") &&
	       same(bundle->parts->child, record, "threadId");
}

static bool mark_seen(const struct bundle *bundle)
{
	const cJSON *part = bundle->parts->child;
	for (size_t i = 0; i < bundle->paths.count; i++, part = part->next)
		if (seen_mark(SEEN_AS, record_id(part), bundle->paths.items[i]) == SEEN_ERROR &&
		    errno != ENOENT)
			return false;
	return seen_sync();
}

static bool remove_parts(const struct bundle *bundle)
{
	for (size_t i = bundle->paths.count; i--;)
		if (unlink(bundle->paths.items[i]) && errno != ENOENT)
			return false;
	return true;
}

static void retire(void *context)
{
	struct bundle *bundle = context;
	if (!mark_seen(bundle) || !remove_parts(bundle)) {
		log_warn("%s: cannot retire it: %s; trying again", record_id(bundle->parts->child),
		         strerror(errno));
		timer_start(&bundle->timer, clock_backoff(++bundle->failures, 250, MINUTE), retire, bundle);
		return;
	}
	held_count -= cJSON_GetArraySize(bundle->parts);
	TAILQ_REMOVE(&bundles, bundle, link);
	cJSON_Delete(bundle->parts);
	strings_free(&bundle->paths);
	free(bundle);
}

static void release(struct bundle *bundle)
{
	struct joined joined = join(bundle->parts);
	bundle->leaving = true;
	if (json_get(joined.record, "files"))
		orphans_sweep_soon();
	if (joined.notice)
		outbox_commit(joined.notice, joined.record ? NULL : retire, bundle);
	if (joined.record)
		outbox_commit(joined.record, retire, bundle);
}

static bool is_whole(const struct bundle *bundle)
{
	json_each (part, bundle->parts)
		if (!fetch_finished(part))
			return false;
	return !bundle->timer.running;
}

static void release_whole(void *context)
{
	autostrings struct strings blocked = {0};
	for (struct bundle *bundle = TAILQ_FIRST(&bundles), *next; bundle; bundle = next) {
		next = TAILQ_NEXT(bundle, link);
		const cJSON *first = bundle->parts->child;
		autofree char *chat =
		    format("%s %s", json_text(first, "chatId"), json_text(first, "threadId"));
		if (bundle->leaving || strings_have(&blocked, chat))
			continue;
		if (is_whole(bundle))
			release(bundle);
		else
			strings_add(&blocked, chat);
	}
}

static void release_soon(void *context)
{
	timer_start(&releasing, 0, release_whole, NULL);
}

/* Takes `part` and `path` over. Without a bundle it begins one. */
static struct bundle *keep(struct bundle *bundle, cJSON *part, char *path)
{
	if (!bundle) {
		bundle = xcalloc(sizeof *bundle);
		bundle->parts = cJSON_CreateArray();
		TAILQ_INSERT_TAIL(&bundles, bundle, link);
	}
	cJSON_AddItemToArray(bundle->parts, part);
	if (path)
		strings_take(&bundle->paths, path);
	held_count++;
	return bundle;
}

static void inherit(const char *path)
{
	autofree char *error = NULL;
	cJSON *part = queue_read(path, &error);
	if (!part && file_error_may_pass(errno) && !error) /* its bundle must not go without it */
		die(EX_TEMPFAIL, "cannot read %s: %s", path, strerror(errno));
	if (!part) {
		log_warn("cannot read %s: %s", path, error ? error : strerror(errno));
		if (error)
			failed_keep_file(path, "incoming", error);
		return;
	}
	struct bundle *own = NULL;
	each_bundle(bundle)
	{
		if (same(bundle->parts->child, part, "bundle"))
			own = bundle;
	}
	keep(own, part, xstrdup(path))->inherited = true;
}

void held_open(const struct receiver *receiver)
{
	fetch_open(receiver, release_soon);
	if (wiring.no_keep)
		return;
	area = home_path("queue/held/%s", receiver->channel);
	autofree char *drafts = format("%s/tmp", area);
	autostrings struct strings paths = {0};
	tree_remove(drafts);
	queue_list(area, "new", &paths);
	unsynced = paths.count; /* our predecessor may have died before its sync */
	for (size_t i = 0; i < paths.count; i++)
		inherit(paths.items[i]);
	for (struct bundle *bundle = TAILQ_FIRST(&bundles), *next; bundle; bundle = next) {
		next = TAILQ_NEXT(bundle, link);
		if ((bundle->leaving = seen_has(SEEN_AS, record_id(bundle->parts->child)))) {
			retire(bundle);
			continue;
		}
		json_each (part, bundle->parts)
			fetch_files(part);
	}
	release_whole(NULL);
}

bool held_has(const char *id)
{
	each_bundle(bundle)
	{
		json_each (part, bundle->parts)
			if (text_equal(record_id(part), id))
				return true;
	}
	return false;
}

bool held_blocks(const cJSON *record)
{
	each_bundle(bundle)
	{
		if (in_same_chat(bundle, record))
			return true;
	}
	return false;
}

static struct bundle *bundle_for(const cJSON *record)
{
	bool in_album = json_string(record, "album");
	struct bundle *found = NULL;
	each_bundle(bundle)
	{
		const cJSON *first = bundle->parts->child;
		if (in_same_chat(bundle, record) && same(first, record, "senderId") &&
		    (!in_album || same(first, record, "album")))
			found = bundle;
	}
	if (!found || found->inherited || found->leaving || json_get(record, "kind") ||
	    cJSON_GetArraySize(found->parts) >= PARTS_MAX)
		return NULL;
	const cJSON *first = found->parts->child;
	bool rest_of_text = found->timer.running && !json_string(first, "album") &&
	                    !json_first(json_get(record, "fetch")) &&
	                    json_true(first, "forwarded") == json_true(record, "forwarded");
	return in_album || rest_of_text ? found : NULL;
}

/* The name under which an album is seen, or NULL. Caller frees. */
static char *album_key(const cJSON *record)
{
	if (!json_string(record, "album"))
		return NULL;
	autofree char *whole =
	    format("%s %s %s %s", record_channel(record), json_text(record, "chatId"),
	           json_text(record, "senderId"), json_text(record, "album"));
	return format("%016llx", (unsigned long long)text_hash(whole));
}

bool held_same_album(const cJSON *a, const cJSON *b)
{
	return same(a, b, "album") && same(a, b, "chatId") && same(a, b, "senderId");
}

bool held_continued(const cJSON *record)
{
	autofree char *album = album_key(record);
	return bundle_for(record) || (album && seen_has("album", album));
}

bool held_add(const cJSON *record)
{
	if (held_count >= HELD_MAX) {
		errno = ENOBUFS;
		return false;
	}
	struct bundle *bundle = bundle_for(record);
	autofree char *album = album_key(record);
	cJSON *part = json_copy(record);
	json_set_string(part, "bundle", record_id(bundle ? bundle->parts->child : record));
	if (!bundle && held_continued(record))
		json_set(part, "straggler", cJSON_CreateTrue());
	char *path = area ? queue_add(area, part) : NULL;
	if (area && !path) {
		cJSON_Delete(part);
		return false;
	}
	unsynced = path;
	if (album && area)
		seen_note("album", album);

	bundle = keep(bundle, part, path);
	fetch_files(part);
	timer_stop(&bundle->timer);
	if (album || json_true(part, "unfinished"))
		timer_start(&bundle->timer, album ? ALBUM_WAIT : TEXT_WAIT, release_whole, NULL);
	release_soon(NULL);
	return true;
}

void held_abort(const cJSON *command)
{
	each_bundle(bundle)
	{
		cJSON *first = bundle->parts->child;
		if (bundle->leaving || !in_same_chat(bundle, command) ||
		    !same(first, command, "senderId") || !json_get(first, "fetch"))
			continue;
		json_set(first, "aborted", cJSON_CreateTrue());
		json_each (part, bundle->parts)
			fetch_cancel(part);
	}
}

bool held_sync(void)
{
	unsynced = unsynced && !queue_sync(area);
	return !unsynced;
}
