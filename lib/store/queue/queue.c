#include "store/queue/queue.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/queue/freeze.h"
#include "store/record/attachment.h"
#include "store/settings/home.h"

#include <errno.h>
#include <unistd.h>

char *queue_path(const char *name)
{
	return home_path("queue/%s", name);
}

char *queue_outgoing(const cJSON *record)
{
	return format("outgoing/%s", record_channel(record));
}

bool queue_make(const char *queue)
{
	autofree char *tmp = format("%s/tmp", queue);
	autofree char *new = format("%s/new", queue);
	autofree char *cur = format("%s/cur", queue);
	directory_prune(tmp, (struct quota){.age = DAY});
	return directory_make(tmp) && directory_make(new) && directory_make(cur);
}

static bool rename_making_parent(const char *from, const char *to)
{
	if (rename_record(from, to))
		return true;
	return errno == ENOENT && file_exists(from) && directory_make_parent(to) &&
	       rename_record(from, to);
}

bool queue_write(const char *queue, const char *path, const cJSON *record)
{
	autofree char *line = record_line(record);
	if (!line)
		return false;
	autofree char *unique = record_new_id();
	autofree char *temporary = format("%s/tmp/%s", queue, unique);
	if (!file_create(temporary, line, strlen(line),
	                 record_is_progress(record) ? FILE_UNSYNCED : FILE_SYNCED))
		return false;
	return rename_making_parent(temporary, path) || file_discard(temporary);
}

char *queue_new_path(const char *queue)
{
	autofree char *unique = record_new_id();
	return format("%s/new/%s.json", queue, unique);
}

char *queue_add(const char *queue, const cJSON *record)
{
	autofree char *path = queue_new_path(queue);
	return queue_write(queue, path, record) ? xstrdup(path) : NULL;
}

bool queue_sync(const char *queue)
{
	autofree char *new = format("%s/new", queue);
	return directory_sync(new);
}

bool queue_commit_as(const char *queue, const char *path, const cJSON *record)
{
	return queue_write(queue, path, record) && (queue_sync(queue) || file_discard(path));
}

char *queue_commit(const char *queue, const cJSON *record)
{
	autofree char *path = queue_new_path(queue);
	return queue_commit_as(queue, path, record) ? xstrdup(path) : NULL;
}

bool queue_put(const char *name, const cJSON *record)
{
	autofree char *queue = queue_path(name);
	autofree char *path = queue_commit(queue, record);
	return path;
}

void queue_list(const char *queue, const char *state, struct strings *paths)
{
	autofree char *directory = format("%s/%s", queue, state);
	autostrings struct strings names = {0};
	if (!directory_list(directory, &names))
		die(EX_TEMPFAIL, "cannot list %s: %s", directory, strerror(errno));
	for (size_t i = 0; i < names.count; i++)
		strings_take(paths, format("%s/%s", directory, names.items[i]));
}

/*
 * A file that a script dropped, or moved back from failed/, needs an id of its own that is the same
 * at every reading, before a crash and after.
 */
static bool identify_by_file(cJSON *record, const char *path)
{
	struct stat status;
	if (stat(path, &status))
		return false;
	autofree char *id =
	    format("%016lld-f%llu", platform_modified(&status), (unsigned long long)status.st_ino);
	json_set_string(record, "id", id);
	json_set(record, "failure", NULL);
	return true;
}

/* Explains errno. Returns NULL if the file has gone, or may be read later. */
static char *why_unreadable(const char *path)
{
	struct stat status;
	if (errno == EFBIG)
		return format("larger than the limit of %zu MiB", STREAM_LINE_MAX >> 20);
	if (errno == EISDIR || errno == EINVAL)
		return xstrdup("not a regular file");
	if (errno == ENOENT)
		return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? xstrdup("a broken link")
		                                                            : NULL;
	return file_error_is_transient(errno) ? NULL : xstrdup(strerror(errno));
}

cJSON *queue_read(const char *path, char **error)
{
	autobuf struct buf content = {0};
	*error = NULL;
	if (!file_read(path, &content, STREAM_LINE_MAX)) {
		*error = why_unreadable(path);
		return NULL;
	}
	cJSON *record = record_parse(buf_text(&content), content.length, error);
	attachments_relocate(record);
	if (!record || (*record_id(record) && !json_get(record, "failure")) ||
	    identify_by_file(record, path))
		return record;
	cJSON_Delete(record);
	return NULL;
}

char *queue_move(const char *path, const char *directory)
{
	autofree char *target = format("%s/%s", directory, path_base(path));
	if (file_exists(target)) {
		autofree char *unique = record_new_id();
		replace(&target, format("%s/%s.json", directory, unique));
	}
	return rename_making_parent(path, target) ? xstrdup(target) : NULL;
}

static char *progress_path(const char *queue, const char *about)
{
	return format("%s/new/progress-%016llx.json", queue, (unsigned long long)text_hash(about));
}

void queue_put_progress(const char *queue, const cJSON *progress)
{
	autofree char *path = progress_path(queue, json_text(progress, "inReplyTo"));
	queue_write(queue, path, progress);
}

void queue_drop_progress(const char *queue, const char *about)
{
	autofree char *path = progress_path(queue, about);
	unlink(path);
}
