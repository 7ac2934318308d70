#include "store/queue/spool.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static struct strings own_spools;

static char *direct_mark(const char *spool)
{
	return format("%s/direct", spool);
}

/* Not synced: a lost mark only makes claw ask the owner about a record needlessly. */
bool spool_mark_direct(const char *spool)
{
	autofree char *mark = direct_mark(spool);
	return file_create(mark, "", 0, FILE_UNSYNCED);
}

bool spool_is_direct(const char *spool)
{
	autofree char *mark = direct_mark(spool);
	return file_exists(mark);
}

/* rmdir refuses a directory that holds anything, so this cannot lose a record. */
static void remove_if_empty(const char *spool)
{
	autofree char *tmp = format("%s/tmp", spool);
	autofree char *new = format("%s/new", spool);
	autofree char *cur = format("%s/cur", spool);
	autofree char *mark = direct_mark(spool);
	tree_remove(tmp);
	rmdir(cur);
	if (rmdir(new) == 0 || errno == ENOENT)
		unlink(mark);
	rmdir(spool);
}

static void remove_own(void)
{
	for (size_t i = 0; i < own_spools.count; i++)
		remove_if_empty(own_spools.items[i]);
}

/* Held while making or listing spools, so that none is seen before its maker has locked it. */
static int lock_all_spools(void)
{
	autofree char *spools = queue_path("spool");
	return directory_make(spools) ? lock_wait(spools) : -1;
}

char *spool_create(const char *kind)
{
	autofree char *unique = record_new_id();
	autofree char *spool = home_path("queue/spool/%s.%s", kind, unique);
	autoclose int all = lock_all_spools();
	int lock = all >= 0 && queue_make(spool) ? lock_open(spool) : -1;
	if (lock < 0 || !lock_try(lock)) {
		close_indirect(&lock);
		return NULL;
	}
	if (!own_spools.count)
		atexit(remove_own);
	strings_add(&own_spools, spool);
	return xstrdup(spool);
}

struct adoption {
	char *spool;
	int lock;
	void (*drain)(const char *spool);
};

static void adopt(void *context)
{
	autofree struct adoption *adoption = context;
	adoption->drain(adoption->spool);
	remove_if_empty(adoption->spool);
	close(adoption->lock);
	free(adoption->spool);
}

void spool_adopt(const char *kind, void (*drain)(const char *spool))
{
	autofree char *prefix = format("%s.", kind), *root = home_path("queue");
	autostrings struct strings spools = {0};
	int all = lock_all_spools();
	if (all < 0)
		die(EX_TEMPFAIL, "cannot open %s/spool: %s", root, strerror(errno));
	queue_list(root, "spool", &spools);
	close_indirect(&all);

	for (size_t i = 0; i < spools.count; i++) {
		const char *spool = spools.items[i];
		if (!text_starts(path_base(spool), prefix) || strings_have(&own_spools, spool))
			continue;
		int lock = open(spool, O_RDONLY | O_CLOEXEC);
		if (lock < 0 && errno == ENOENT)
			continue;
		if (lock < 0)
			die(EX_TEMPFAIL, "cannot take over %s: %s", spool, strerror(errno));
		struct adoption *adoption = xcalloc(sizeof *adoption);
		*adoption = (struct adoption){xstrdup(spool), lock, drain};
		if (lock_try(lock))
			adopt(adoption);
		else
			lock_await(lock, adopt, adoption);
	}
}

char *spool_offer_path(const char *spool, const char *id)
{
	autofree char *name = text_file_name(id);
	return format("%s/new/%s.json", spool, name);
}

char *spool_find_offer(const char *id)
{
	autostrings struct strings names = {0};
	autofree char *spools = queue_path("spool");
	directory_list(spools, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *spool = home_path("queue/spool/%s", names.items[i]);
		autofree char *path = spool_offer_path(spool, id);
		if (strstr(names.items[i], SPOOL_OFFERS ".") && !strings_have(&own_spools, spool) &&
		    file_exists(path))
			return xstrdup(path);
	}
	autofree char *name = text_file_name(id);
	autofree char *skipped = home_path("queue/skipped/%s.json", name);
	return file_exists(skipped) ? xstrdup(skipped) : NULL;
}

static void remove_offer(const char *id)
{
	/* It may move meanwhile, to a successor's spool or to skipped/. */
	autofree char *offer = spool_find_offer(id);
	while (offer && unlink(offer) && errno == ENOENT)
		replace(&offer, spool_find_offer(id));
}

char *spool_path_in(const char *queue, const char *offer)
{
	struct stat status;
	if (!offer || stat(offer, &status))
		return queue_new_path(queue);
	autofree char *unique = record_new_id();
	return format("%s/new/%016lld-%s.json", queue, platform_modified(&status), unique);
}

char *spool_take_offer(const char *queue, cJSON *record)
{
	autofree char *offer = spool_find_offer(record_id(record));
	autojson cJSON *offered = offer ? file_json(offer) : NULL;
	if (offer && !offered && file_error_is_transient(errno))
		return NULL;
	if (record_is_doubtful(offered)) /* a filter may have left the field out */
		json_set(record, "doubtful", cJSON_CreateTrue());
	autofree char *path = spool_path_in(queue, offer);
	if (!queue_commit_as(queue, path, record))
		return NULL;
	remove_offer(record_id(record));

	/* A runner in another home cannot remove our offers, so its reply does that. */
	if (json_string(record, "inReplyTo"))
		remove_offer(json_string(record, "inReplyTo"));
	json_each (id, json_get(record, "settles"))
		if (cJSON_IsString(id))
			remove_offer(id->valuestring);
	return xstrdup(path);
}
