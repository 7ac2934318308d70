#include "base/file/file.h"

#include "base/file/directory.h"
#include "base/platform/platform.h"
#include "base/process/stream.h"
#include "base/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool file_error_is_transient(int error)
{
	return error == EIO || error == ENOSPC || error == EDQUOT || error == EMFILE ||
	       error == ENFILE || error == ENOMEM;
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool path_is_directory(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int file_open_regular(const char *path)
{
	struct stat status = {0};
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a blocking open hangs on a FIFO */
	if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
		return fd;
	if (status.st_mode)
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
	close_indirect(&fd);
	return -1;
}

bool file_read(const char *path, struct buf *content, size_t limit)
{
	autoclose int fd = file_open_regular(path);
	return fd >= 0 && fd_read(fd, content, limit);
}

char *file_text(const char *path)
{
	autobuf struct buf content = {0};
	if (!file_read(path, &content, STREAM_LINE_MAX))
		return NULL;
	return text_trim(text_from_bytes(buf_text(&content), content.length));
}

cJSON *file_json(const char *path)
{
	autobuf struct buf content = {0};
	if (!file_read(path, &content, STREAM_LINE_MAX))
		return NULL;
	cJSON *value = json_parse(buf_text(&content), content.length, NULL);
	if (!value)
		errno = EINVAL;
	return value;
}

bool file_discard(const char *path)
{
	int saved = errno;
	unlink(path);
	errno = saved;
	return false;
}

bool file_create(const char *path, const char *bytes, size_t length, enum durability durability)
{
	int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	int fd = open(path, flags, 0600);
	if (fd < 0 && errno == ENOENT && directory_make_parent(path))
		fd = open(path, flags, 0600);
	if (fd < 0)
		return false;
	if (fd_write(fd, bytes, length) && (durability == FILE_UNSYNCED || platform_sync(fd)))
		return close(fd) == 0 || file_discard(path);
	close_indirect(&fd);
	return file_discard(path);
}

bool file_replace(const char *path, const char *text, enum durability durability)
{
	autofree char *parent = path_parent(path);
	autofree char *temporary = format("%s/.%s.%ld", parent, path_base(path), (long)getpid());
	unlink(temporary);
	if (!file_create(temporary, text, strlen(text), durability))
		return false;
	if (rename(temporary, path))
		return file_discard(temporary);
	return durability == FILE_UNSYNCED || directory_sync(parent);
}

bool file_replace_json(const char *path, const cJSON *value, enum durability durability)
{
	autofree char *text = json_print(value);
	return file_replace(path, text, durability);
}
