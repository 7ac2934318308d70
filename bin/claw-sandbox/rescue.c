#include "rescue.h"

#include "base/file/file.h"
#include "base/platform/platform.h"
#include "base/process/clock.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <fcntl.h>

#define RESCUED_BYTES_MAX ((size_t)1 << 30)

static struct open_file {
	char *path;
	int fd;
	long long modified;
	struct open_file *next;
} * open_files;

void rescue_keep_open(const char *path)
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

void rescue_late_writes(const char *workspace)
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
