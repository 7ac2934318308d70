#include "workspace/bound_files.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "workspace/beneath.h"
#include "workspace/generation.h"
#include "workspace/workspace.h"

#include <fcntl.h>

#define RESCUED_BYTES_MAX ((size_t)1 << 30)

static struct held {
	char *path;
	int fd;
	long long modified;
	struct held *next;
} * held_files;

/* Without the time, it is a prefix of what it is with the time. Caller frees. */
static char *identity_of(const char *path, bool with_time)
{
	struct stat status = {0};
	lstat(path, &status);
	char *identity =
	    format("%llx %llx ", (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
	if (with_time && !S_ISDIR(status.st_mode))
		replace(&identity, format("%s%llx", identity, platform_changed(&status)));
	return identity;
}

/* A path may hold any byte but NUL, so NULs end the paths and identities of a note. */
static void add(struct buf *note, const char *path, bool with_time)
{
	autofree char *identity = identity_of(path, with_time);
	buf_add(note, path, strlen(path) + 1);
	buf_add(note, identity, strlen(identity) + 1);
}

void bound_files_add(struct buf *note, const char *path)
{
	add(note, path, false);
}

void bound_files_add_with_ctime(struct buf *note, const char *path)
{
	add(note, path, true);
}

/* Caller frees. */
static char *note_path(const char *workspace)
{
	autofree char *signature = generation_current(workspace);
	autofree char *name = format("bound/%s", signature ? signature : "none");
	return workspace_state(workspace, name);
}

void bound_files_save(const char *workspace, const struct buf *note)
{
	autofree char *path = note_path(workspace), *directory = path_parent(path);
	if (file_exists(path))
		return;
	tree_remove(directory);
	if (!file_create(path, note->data, note->length, FILE_FLEETING) && errno != EEXIST)
		log_warn("cannot write %s: %s", path, strerror(errno));
}

bool bound_files_changed(const char *workspace)
{
	autofree char *path = note_path(workspace);
	autobuf struct buf note = {0};
	file_read(path, &note, SIZE_MAX);
	bool stale = false;
	for (size_t at = 0; at < note.length && !stale; at += strlen(note.data + at) + 1) {
		autofree char *now = identity_of(note.data + at, true);
		at += strlen(note.data + at) + 1;
		if (at >= note.length)
			return true;
		stale = !text_starts(now, note.data + at);
	}
	return stale;
}

void bound_files_keep_open(const char *path)
{
	struct stat status;
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		return;
	struct held *held = xmalloc(sizeof *held);
	*held = (struct held){xstrdup(path), fd, platform_modified(&status), held_files};
	held_files = held;
}

/* To lose its name changes a file's inode and not its content, so the two times then differ. */
static bool was_written_too_late(const struct held *held)
{
	struct stat old, present = {0};
	stat(held->path, &present);
	return fstat(held->fd, &old) == 0 && old.st_ino != present.st_ino &&
	       platform_modified(&old) != held->modified &&
	       platform_modified(&old) == platform_changed(&old);
}

void bound_files_rescue(const char *workspace)
{
	for (const struct held *held = held_files; held; held = held->next) {
		if (!was_written_too_late(held))
			continue;
		autofree char *copy =
		    format("rescued/%lld-%.200s", clock_unique_us(), path_base(held->path));
		autobuf struct buf content = {0};
		autoclose int fd = workspace_open(workspace, copy, O_WRONLY | O_CREAT | O_EXCL);
		bool kept = fd >= 0 && fd_read(held->fd, &content, RESCUED_BYTES_MAX) &&
		            fd_write(fd, content.data, content.length) && platform_sync(fd);
		workspace_alert(
		    workspace,
		    "the agent went on writing the old %s after it was replaced; its version %s %s",
		    held->path,
		    kept ? "is kept as" : "could not be kept:", kept ? copy : beneath_error(errno));
	}
}
