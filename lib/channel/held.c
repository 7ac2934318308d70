/*
 * A bundle is the parts of one message. Each part is a file that names its bundle, so after a crash
 * the next receiver joins the same parts under the same id. It adds no part to an inherited bundle,
 * because that id may be committed already, and the runner would drop the longer copy as a
 * duplicate. Every part is marked as seen before any is removed.
 */
#include "channel/held.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/download.h"
#include "channel/join.h"
#include "channel/recent.h"
#include "store/queue/failed.h"
#include "store/queue/orphans.h"
#include "store/queue/queue.h"
#include "store/queue/seen.h"
#include "store/settings/home.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#include <sys/queue.h>
#include <unistd.h>

#define ALBUM_WAIT SECOND /* for the next part */
#define TEXT_WAIT 1500
#define FORWARD_WAIT SECOND
#define AMENDMENT_WAIT 200 /* short, as the agent may be at work on the forward's comment */
#define PARTS_MAX 256      /* in one message */
#define HELD_MAX 1000      /* parts in all */

struct bundle {
	cJSON *parts;
	struct strings paths;
	bool inherited; /* from an earlier receiver */
	bool released;  /* given to the outbox; it is removed once that has committed it */
	int failures;
	struct timer timer; /* runs while more parts are awaited, or until a removal is retried */
	TAILQ_ENTRY(bundle) link;
};

static TAILQ_HEAD(bundles, bundle) bundles = TAILQ_HEAD_INITIALIZER(bundles); /* oldest first */

static char *directory; /* NULL with --no-keep */
static int held_count;
static bool unsynced;
static struct timer release_timer;

static bool same_field(const cJSON *a, const cJSON *b, const char *field)
{
	return text_equal(json_string(a, field), json_string(b, field));
}

static bool in_same_chat(const struct bundle *bundle, const cJSON *record)
{
	return same_field(bundle->parts->child, record, "chatId") &&
	       same_field(bundle->parts->child, record, "threadId");
}

static bool mark_seen(const struct bundle *bundle)
{
	const cJSON *part = bundle->parts->child;
	for (size_t i = 0; i < bundle->paths.count; i++, part = part->next)
		if (seen_mark(SEEN_RECEIVED, record_id(part), bundle->paths.items[i]) == SEEN_ERROR &&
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

static void remove_bundle(void *context)
{
	struct bundle *bundle = context;
	if (!mark_seen(bundle) || !remove_parts(bundle)) {
		log_warn("%s: cannot remove it: %s; trying again", record_id(bundle->parts->child),
		         strerror(errno));
		timer_start(&bundle->timer, clock_backoff(++bundle->failures, 250, MINUTE), remove_bundle,
		            bundle);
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
	bundle->released = true;
	if (json_get(joined.record, "files"))
		orphans_sweep_soon();
	if (joined.notice)
		outbox_commit(joined.notice, joined.record ? NULL : remove_bundle, bundle);
	if (joined.record)
		outbox_commit(joined.record, remove_bundle, bundle);
}

static bool is_complete(const struct bundle *bundle)
{
	json_each (part, bundle->parts)
		if (!downloads_finished(part))
			return false;
	return !bundle->timer.running;
}

/* Releases each complete bundle, unless an earlier one in its chat is incomplete. */
static void release_complete(void *context)
{
	autostrings struct strings blocked = {0};
	for (struct bundle *bundle = TAILQ_FIRST(&bundles), *next; bundle; bundle = next) {
		next = TAILQ_NEXT(bundle, link);
		const cJSON *first = bundle->parts->child;
		autofree char *chat =
		    format("%s %s", json_text(first, "chatId"), json_text(first, "threadId"));
		if (bundle->released || strings_have(&blocked, chat))
			continue;
		if (is_complete(bundle))
			release(bundle);
		else
			strings_add(&blocked, chat);
	}
}

static void release_soon(void *context)
{
	timer_start(&release_timer, 0, release_complete, NULL);
}

/* Takes ownership of `part` and `path`. A NULL bundle starts a new one. */
static struct bundle *add_part(struct bundle *bundle, cJSON *part, char *path)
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
	if (!part && file_error_is_transient(errno) && !error) /* or its bundle would lack it */
		die(EX_TEMPFAIL, "cannot read %s: %s", path, strerror(errno));
	if (!part) {
		log_warn("cannot read %s: %s", path, error ? error : strerror(errno));
		if (error)
			failed_keep_file(path, "incoming", error);
		return;
	}
	struct bundle *bundle, *own = NULL;
	TAILQ_FOREACH (bundle, &bundles, link)
		if (same_field(bundle->parts->child, part, "bundle"))
			own = bundle;
	add_part(own, part, xstrdup(path))->inherited = true;
}

void held_open(const char *channel)
{
	if (wiring.no_keep)
		return;
	directory = home_path("queue/held/%s", channel);
	autofree char *tmp = format("%s/tmp", directory);
	autostrings struct strings paths = {0};
	tree_remove(tmp);
	queue_list(directory, "new", &paths);
	unsynced = paths.count; /* the last receiver may have died before it synced them */
	for (size_t i = 0; i < paths.count; i++)
		inherit(paths.items[i]);
	for (struct bundle *bundle = TAILQ_FIRST(&bundles), *next; bundle; bundle = next) {
		next = TAILQ_NEXT(bundle, link);
		if ((bundle->released = seen_has(SEEN_RECEIVED, record_id(bundle->parts->child)))) {
			remove_bundle(bundle);
			continue;
		}
		json_each (part, bundle->parts)
			downloads_start(part, release_soon);
	}
	release_complete(NULL);
}

bool held_has(const char *id)
{
	struct bundle *bundle;
	TAILQ_FOREACH (bundle, &bundles, link)
		json_each (part, bundle->parts)
			if (text_equal(record_id(part), id))
				return true;
	return false;
}

bool held_blocks(const cJSON *record)
{
	struct bundle *bundle;
	TAILQ_FOREACH (bundle, &bundles, link)
		if (in_same_chat(bundle, record))
			return true;
	return false;
}

static const cJSON *last_part(const struct bundle *bundle)
{
	return bundle->parts->child->prev;
}

static bool lacks_comment(const struct bundle *bundle)
{
	json_each (part, bundle->parts)
		if (!json_true(part, "forwarded") || json_get(part, "amends"))
			return false;
	return true;
}

static bool has_album(const struct bundle *bundle, const cJSON *record)
{
	json_each (part, bundle->parts)
		if (held_same_album(part, record))
			return true;
	return false;
}

/* Whether `record` is the rest of the bundle's text, or goes with it as a forward or a comment. */
static bool follows(const struct bundle *bundle, const cJSON *record)
{
	const cJSON *last = last_part(bundle);
	if (json_true(record, "forwarded"))
		return (json_true(last, "forwarded") || is_comment(last)) && written_together(last, record);
	if (json_true(last, "forwarded"))
		return lacks_comment(bundle) && is_comment(record) && written_together(last, record);
	return bundle->timer.running && json_true(last, "unfinished") &&
	       !json_string(record, "album") && !record_has_own(record, "fetch");
}

/* The bundle that `record` continues, or NULL. */
static struct bundle *bundle_for(const cJSON *record)
{
	struct bundle *bundle, *latest = NULL, *album = NULL;
	TAILQ_FOREACH (bundle, &bundles, link) {
		if (!in_same_chat(bundle, record) || !same_field(bundle->parts->child, record, "senderId"))
			continue;
		latest = bundle;
		if (json_string(record, "album") && has_album(bundle, record))
			album = bundle;
	}
	struct bundle *found = album ? album : latest && follows(latest, record) ? latest : NULL;
	if (!found || found->inherited || found->released || json_get(record, "kind") ||
	    json_get(found->parts->child, "kind") || cJSON_GetArraySize(found->parts) >= PARTS_MAX)
		return NULL;
	return found;
}

/* How long the bundle waits for a part after this one, or 0. */
static long long wait_after(const cJSON *part)
{
	if (json_get(part, "kind"))
		return 0;
	if (json_string(part, "album"))
		return ALBUM_WAIT;
	if (json_true(part, "forwarded"))
		return json_get(part, "amends") ? AMENDMENT_WAIT : FORWARD_WAIT;
	return json_true(part, "unfinished")   ? TEXT_WAIT
	       : json_true(part, "introduces") ? FORWARD_WAIT
	                                       : 0;
}

/* The key under which its album is remembered as seen, or NULL. Caller frees. */
static char *album_key(const cJSON *record)
{
	if (!json_string(record, "album"))
		return NULL;
	return text_digest("%s %s %s %s", record_channel(record), json_text(record, "chatId"),
	                   json_text(record, "senderId"), json_text(record, "album"));
}

bool held_same_album(const cJSON *a, const cJSON *b)
{
	return json_string(a, "album") && same_field(a, b, "album") && same_field(a, b, "chatId") &&
	       same_field(a, b, "senderId");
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
	if (bundle &&
	    cJSON_Compare(json_get(bundle->parts->child, "quote"), json_get(part, "quote"), true))
		join_drop_quoted(part); /* every part of an album repeats it */
	if (!bundle && held_continued(record))
		json_set(part, "straggler", cJSON_CreateTrue());
	char *path = directory ? queue_add(directory, part) : NULL;
	if (directory && !path) {
		cJSON_Delete(part);
		return false;
	}
	unsynced = path;
	if (album && directory)
		seen_note("album", album);

	bundle = add_part(bundle, part, path);
	downloads_start(part, release_soon);
	timer_stop(&bundle->timer);
	if (wait_after(part))
		timer_start(&bundle->timer, wait_after(part), release_complete, NULL);
	release_soon(NULL);
	return true;
}

static bool has_files(const struct bundle *bundle)
{
	json_each (part, bundle->parts)
		if (json_first(json_get(part, "fetch")))
			return true;
	return false;
}

void held_abort(const cJSON *command)
{
	struct bundle *bundle;
	TAILQ_FOREACH (bundle, &bundles, link) {
		cJSON *first = bundle->parts->child;
		if (bundle->released || !in_same_chat(bundle, command) ||
		    !same_field(first, command, "senderId") || !has_files(bundle))
			continue;
		json_set(first, "aborted", cJSON_CreateTrue());
		json_each (part, bundle->parts)
			downloads_cancel(part);
	}
}

bool held_sync(void)
{
	unsynced = unsynced && !queue_sync(directory);
	return !unsynced;
}
