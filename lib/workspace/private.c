#include "workspace/private.h"

#include "base/file/file.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "workspace/beneath.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int enter(const char *base, const char *directory, bool making)
{
	int fd = open_beneath_path(base, directory, O_DIRECTORY);
	if (fd >= 0 || !making || text_equal(directory, "."))
		return fd;
	autofree char *parent = path_parent(directory);
	autoclose int above = enter(base, parent, true);
	unlinkat(above, path_base(directory), 0);
	return open_beneath(above, path_base(directory), O_DIRECTORY | O_CREAT);
}

static int enter_above(const char *base, const char *file, bool making)
{
	autofree char *directory = path_parent(file);
	return enter(base, directory, making);
}

bool private_make(const char *base, const char *directory)
{
	autoclose int fd = enter(base, directory, true);
	return fd >= 0;
}

bool private_is_empty(const char *base, const char *directory)
{
	DIR *listing = fdopendir(enter(base, directory, false));
	if (!listing)
		return true;
	const struct dirent *entry;
	while ((entry = readdir(listing)) && entry->d_name[0] == '.')
		;
	closedir(listing);
	return !entry;
}

bool private_has(const char *base, const char *file)
{
	struct stat status;
	autoclose int above = enter_above(base, file, false);
	return fstatat(above, path_base(file), &status, AT_SYMLINK_NOFOLLOW) == 0;
}

char *private_text(const char *base, const char *file)
{
	autobuf struct buf content = {0};
	autoclose int fd = open_beneath_path(base, file, O_RDONLY);
	if (fd < 0 || !fd_read(fd, &content, STREAM_LINE_MAX))
		return NULL;
	return text_trim(text_from_bytes(buf_text(&content), content.length));
}

bool private_write(const char *base, const char *file, const char *text)
{
	autoclose int above = enter_above(base, file, text != NULL);
	if (!text)
		return above < 0 || unlinkat(above, path_base(file), 0) == 0 || errno == ENOENT;
	if (above < 0)
		return false;
	autofree char *draft = format(".claw-draft.%ld", (long)getpid());
	unlinkat(above, draft, 0);
	autoclose int fd = openat(above, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 && fd_write(fd, text, strlen(text)) &&
	    renameat(above, draft, above, path_base(file)) == 0)
		return true;
	int error = errno;
	unlinkat(above, draft, 0);
	errno = error;
	return false;
}
