#include "workspace/bound_files.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <fcntl.h>

#define RESCUED_BYTES_MAX ((size_t)1 << 30)
#define MEMBER_MARK '.'

static struct open_file {
	char *path;
	int fd;
	long long modified;
	struct open_file *next;
} * open_files;

/* Device and inode, and perhaps the ctime after them. Caller frees. */
static char *identity_of(const char *path, bool with_ctime)
{
	struct stat status = {0};
	lstat(path, &status);
	char *identity =
	    format("%llx %llx ", (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
	if (with_ctime && !S_ISDIR(status.st_mode))
		replace(&identity, format("%s%llx", identity, platform_changed(&status)));
	return identity;
}

/* MEMBER_MARK, a digest of the value, a space and the name. Caller frees. */
static char *identity_of_member(const cJSON *member)
{
	autofree char *value = json_print(member), *digest = text_digest("%s", value);
	return format("%c%s %s", MEMBER_MARK, digest, member->string);
}

/* The list is a path and its identity, over and over, each ended by a NUL. */
static void add(struct buf *list, const char *path, const char *identity)
{
	buf_add(list, path, strlen(path) + 1);
	buf_add(list, identity, strlen(identity) + 1);
}

void bound_files_add(struct buf *list, const char *path, bool with_ctime)
{
	autofree char *identity = identity_of(path, with_ctime);
	add(list, path, identity);
}

void bound_files_add_member(struct buf *list, const char *path, const cJSON *member)
{
	autofree char *identity = identity_of_member(member);
	add(list, path, identity);
}

static bool has_identity(const char *path, const char *identity)
{
	if (*identity != MEMBER_MARK) {
		autofree char *now = identity_of(path, true);
		return text_starts(now, identity);
	}
	autojson cJSON *content = file_json(path);
	const char *space = strchr(identity, ' ');
	const cJSON *member = space ? json_member(content, space + 1) : NULL;
	autofree char *now = member ? identity_of_member(member) : NULL;
	return text_equal(now, identity);
}

/* Caller frees. */
static char *list_path(const char *workspace, const char *driver_id)
{
	autofree char *name = format("bound/%s", driver_id ? driver_id : "");
	return workspace_state(workspace, name);
}

void bound_files_save(const char *workspace, const struct buf *list)
{
	const char *driver_id = getenv(DRIVER_ID_VARIABLE);
	if (!driver_id || !text_is_name(driver_id))
		return;
	autofree char *path = list_path(workspace, driver_id);
	if (!file_create(path, list->data, list->length, FILE_UNSYNCED) && errno != EEXIST)
		log_warn("cannot write %s: %s", path, strerror(errno));
}

void bound_files_forget(const char *workspace, const char *driver_id)
{
	autofree char *path = list_path(workspace, driver_id);
	tree_remove(path);
}

bool bound_files_changed(const char *workspace, const char *driver_id)
{
	autofree char *path = list_path(workspace, driver_id);
	autobuf struct buf list = {0};
	file_read(path, &list, SIZE_MAX);
	bool stale = false;
	for (size_t at = 0; at < list.length && !stale; at += strlen(list.data + at) + 1) {
		const char *file = list.data + at;
		at += strlen(file) + 1;
		if (at >= list.length)
			return true;
		stale = !has_identity(file, list.data + at);
	}
	return stale;
}

void bound_files_keep_open(const char *path)
{
	struct stat status;
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		return;
	struct open_file *file = xmalloc(sizeof *file);
	*file = (struct open_file){xstrdup(path), fd, platform_modified(&status), open_files};
	open_files = file;
}

/* Unlinking sets only a file's ctime, so an mtime equal to that means a write came afterwards. */
static bool written_after_replacement(const struct open_file *file)
{
	struct stat old, present = {0};
	stat(file->path, &present);
	return fstat(file->fd, &old) == 0 && old.st_ino != present.st_ino &&
	       platform_modified(&old) != file->modified &&
	       platform_modified(&old) == platform_changed(&old);
}

void bound_files_rescue(const char *workspace)
{
	for (const struct open_file *file = open_files; file; file = file->next) {
		if (!written_after_replacement(file))
			continue;
		autofree char *copy =
		    format("rescued/%lld-%.200s", clock_unique_us(), path_base(file->path));
		autobuf struct buf content = {0};
		autoclose int fd = workspace_open(workspace, copy, O_WRONLY | O_CREAT | O_EXCL);
		bool kept = fd >= 0 && fd_read(file->fd, &content, RESCUED_BYTES_MAX) &&
		            fd_write(fd, content.data, content.length) && platform_sync(fd);
		workspace_alert(
		    workspace,
		    "the agent went on writing the old %s after it was replaced; its version %s %s",
		    file->path,
		    kept ? "is kept as" : "could not be kept:", kept ? copy : beneath_error(errno));
	}
}
