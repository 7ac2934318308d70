#include "store/record/attachment.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "store/record/record.h"
#include "store/record/sniff.h"
#include "store/settings/home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define STEM_UNITS 70 /* at three bytes each, well within a file name */
#define EXTENSION_MAX 16
#define PARTIAL ".partial" /* a file's name until it is whole; its writer keeps it locked */

/* One path component, not hidden and not an option, that keeps its extension. Caller frees. */
static char *safe_name(const char *given)
{
	autofree char *line = text_trim(text_one_line(given ? given : ""));
	for (char *at = line; (at = strchr(at, '\\'));)
		*at = '/';
	const char *name = path_base(line);
	name += strspn(name, ".- ");
	const char *dot = strrchr(name, '.');
	const char *extension = dot && strlen(dot) <= EXTENSION_MAX ? dot : "";
	autofree char *stem = xstrndup(name, strlen(name) - strlen(extension));
	return *stem ? format("%.*s%s", (int)utf16_prefix(stem, STEM_UNITS), stem, extension)
	             : xstrdup("file");
}

static cJSON *discard(const char *path)
{
	int error = errno;
	attachment_remove(path);
	errno = error;
	return NULL;
}

static char *partial_of(const char *path)
{
	autofree char *directory = path_parent(path);
	return format("%s/" PARTIAL, directory);
}

void attachment_remove_if_abandoned(const char *directory)
{
	autofree char *partial = format("%s/" PARTIAL, directory);
	autoclose int fd = open(partial, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && lock_peek(fd) && file_exists(partial)) /* it may have been finished since */
		tree_remove(directory);
}

int attachment_begin(const char *name, char **path)
{
	autofree char *unique = record_new_id();
	autofree char *safe = safe_name(name);
	*path = home_path("queue/files/%s/%s", unique, safe);
	autofree char *partial = partial_of(*path);
	int fd;
	while ((fd = lock_wait(partial)) >= 0 && !file_exists(partial))
		close(fd); /* before we had it locked, a sweep took it for abandoned */
	if (fd < 0)
		discard(*path);
	return fd;
}

static cJSON *describe(int fd, const char *path)
{
	struct stat status;
	if (fstat(fd, &status))
		return NULL;
	cJSON *entry = json_make("{path: %s, name: %s, size: %lld}", path, path_base(path),
	                         (long long)status.st_size);
	sniff_file(fd, entry);
	return entry;
}

cJSON *attachment_finish(int fd, const char *path)
{
	autofree char *partial = partial_of(path);
	bool safe = platform_sync(fd) && rename(partial, path) == 0 && directory_sync_parent(path);
	cJSON *entry = safe ? describe(fd, path) : NULL;
	return entry ? entry : discard(path);
}

cJSON *attachment_from_bytes(const char *bytes, size_t length, const char *name)
{
	autofree char *path = NULL;
	autoclose int copy = attachment_begin(name, &path);
	return copy >= 0 && fd_write(copy, bytes, length) ? attachment_finish(copy, path)
	                                                  : discard(path);
}

cJSON *attachment_from_fd(int fd, const char *name, long long limit)
{
	autofree char *path = NULL;
	autoclose int copy = attachment_begin(name, &path);
	return copy >= 0 && fd_copy(fd, copy, limit) ? attachment_finish(copy, path) : discard(path);
}

cJSON *attachment_from_path(const char *path, long long limit)
{
	autoclose int fd = file_open_regular(path);
	return fd < 0 ? NULL : attachment_from_fd(fd, path, limit);
}

cJSON *attachment_describe(const char *path)
{
	autoclose int fd = file_open_regular(path);
	return fd < 0 ? NULL : describe(fd, path);
}

bool attachment_is_staged(const char *path)
{
	autofree char *files = home_path("queue/files/");
	if (!path || !text_starts(path, files))
		return false;
	const char *directory = path + strlen(files), *name = path_base(path);
	return strchr(directory, '/') == name - 1 && !strchr("./", *directory) && !strchr(".", *name);
}

void attachment_remove(const char *path)
{
	if (!attachment_is_staged(path))
		return;
	autofree char *directory = path_parent(path);
	tree_remove(directory);
}

void attachments_remove(const cJSON *record)
{
	json_each (file, json_get(record, "files"))
		attachment_remove(json_string(file, "path"));
}

static void relocate(cJSON *file)
{
	const char *stored = json_text(file, "path");
	autofree char *directory = path_parent(stored), *files = path_parent(directory);
	if (!text_ends(files, "/queue/files") || attachment_is_staged(stored))
		return;
	autofree char *here = home_path("queue/files/%s/%s", path_base(directory), path_base(stored));
	if (attachment_is_staged(here) && file_exists(here))
		json_set_string(file, "path", here);
}

void attachments_relocate(cJSON *record)
{
	json_each (file, json_get(record, "files"))
		relocate(file);
	json_each (part, json_get(record, "delivery.parts"))
		relocate(json_get(part, "file"));
}
