#include "once_hidden.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "view.h"

#include <errno.h>
#include <ftw.h>
#include <unistd.h>

#define OPEN_DIRECTORIES 32

/* What nftw cannot pass to its callback: the marks that the policy lacks, and its list. */
static struct strings missing, *hidden;

/* Other blockedPatterns get another record, as the owner may have taken one out on purpose. */
static char *record_of(const char *mount)
{
	autofree char *error = NULL;
	autojson cJSON *allowlist = allowlist_read(&error);
	autobuf struct buf key = {0};
	buf_puts(&key, mount);
	json_each (pattern, json_get(allowlist, "blockedPatterns"))
		buf_paragraph(&key, pattern->valuestring);
	autofree char *digest = text_digest("%s", key.data);
	return home_path("state/hidden/%s", digest);
}

/* A file is known by its path, or after a move by its inode and its name, which cannot change. */
static void add_marks(struct strings *marks, const char *path, const struct stat *status)
{
	strings_take(marks, text_digest("%s", path));
	strings_take(marks,
	             text_digest("%llu %s", (unsigned long long)status->st_ino, path_base(path)));
}

/* A directory that is hidden only as it cannot be read gets none. */
static struct strings marks_of(const struct strings *paths)
{
	struct strings marks = {0};
	struct stat status;
	for (size_t i = 0; i < paths->count; i++)
		if (!lstat(paths->items[i], &status) && !access(paths->items[i], R_OK))
			add_marks(&marks, paths->items[i], &status);
	return marks;
}

/* 0.1.0 marked a file by its inode and its time. Such a record lasts until the next save. */
static bool is_missing(const char *path, const struct stat *status)
{
	autostrings struct strings marks = {0};
	add_marks(&marks, path, status);
	strings_take(
	    &marks, format("%llx-%llx", (unsigned long long)status->st_ino, platform_modified(status)));
	for (size_t i = 0; i < marks.count; i++)
		if (strings_have(&missing, marks.items[i]))
			return true;
	return false;
}

static int hide_if_missing(const char *path, const struct stat *status, int kind, struct FTW *at)
{
	if (kind == FTW_SL || (kind == FTW_NS && errno == ENOENT) || path_within_any(path, hidden))
		return 0;
	if (kind == FTW_DNR || kind == FTW_NS || is_missing(path, status))
		strings_add(hidden, path);
	return 0;
}

void once_hidden_keep(struct mount_policy *policy, const char *mount)
{
	autofree char *path = record_of(mount), *record = file_text(path);
	autostrings struct strings before = {0}, now = marks_of(&policy->hidden);
	strings_free(&missing);
	strings_split(&before, record ? record : "", " \n");
	for (size_t i = 0; i < before.count; i++)
		if (!strings_have(&now, before.items[i]))
			strings_add(&missing, before.items[i]);
	if (!missing.count)
		return;

	size_t count = policy->hidden.count;
	hidden = &policy->hidden;
	if ((policy->refused = nftw(mount, hide_if_missing, OPEN_DIRECTORIES, FTW_PHYS)))
		replace(&policy->reason, format("it cannot be searched: %s", strerror(errno)));
	if (policy->refused || hidden->count == count)
		return;
	/* Read-only, or the agent's next commit would hold the hidden file as empty. */
	replace(&policy->reason,
	        format("%s was hidden, and has been moved or added to Git. To show it, "
	               "run 'claw mount add' again",
	               hidden->items[count]));
	policy->writable = false;
	policy->uncovered = true;
	strings_free(&policy->guarded);
}

void once_hidden_save(const struct mount_policy *policy, const char *mount)
{
	autofree char *path = record_of(mount), *before = file_text(path);
	autostrings struct strings marks = marks_of(&policy->hidden);
	autofree char *record = strings_join(&marks, "\n");
	if (!text_equal(record, before ? before : "") && !file_replace(path, record, FILE_SYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
}

void once_hidden_forget(const char *mount)
{
	autofree char *path = record_of(mount);
	unlink(path);
}
