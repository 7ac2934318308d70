#include "workspace/beneath.h"

#include "base/file/file.h"
#include "base/process/stream.h"
#include "base/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAFE_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

static int fail(int error)
{
	errno = error;
	return -1;
}

static int open_directory(int directory, const char *name, bool make)
{
	struct stat status;
	if (make)
		mkdirat(directory, name, 0700);
	int fd = openat(directory, name, O_RDONLY | O_DIRECTORY | SAFE_FLAGS), error = errno;
	if (fd >= 0)
		return fd;
	bool link = !fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) && S_ISLNK(status.st_mode);
	return fail(link ? ELOOP : error);
}

/*
 * A file with several hard links is allowed, as backups make those. The agent cannot link to a file
 * outside: the sandbox shows each place as a mount of its own, and link(2) does not cross mounts.
 */
static int open_file(int directory, const char *name, int flags)
{
	struct stat status;
	int fd = openat(directory, name, flags | SAFE_FLAGS, 0600);
	if (fd < 0)
		return -1;
	if (fstat(fd, &status) == 0) {
		if (S_ISREG(status.st_mode))
			return fd;
		errno = S_ISDIR(status.st_mode) ? EISDIR : ENXIO;
	}
	close_indirect(&fd);
	return -1;
}

int beneath_openat(int base, const char *relative, int flags)
{
	autostrings struct strings steps = {0};
	strings_split(&steps, relative, "/");
	if (*relative == '/' || strings_have(&steps, ".."))
		return fail(EXDEV);
	int fd = base;
	for (size_t i = 0; i < steps.count && fd >= 0; i++) {
		int above = fd;
		fd = i + 1 < steps.count || (flags & O_DIRECTORY)
		         ? open_directory(above, steps.items[i], flags & O_CREAT)
		         : open_file(above, steps.items[i], flags);
		if (i)
			close_indirect(&above);
	}
	return steps.count ? fd : fail(ENOENT);
}

int beneath_open(const char *base, const char *relative, int flags)
{
	autoclose int top = open(base, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return top < 0 ? -1 : beneath_openat(top, relative, flags);
}

const char *beneath_error(int error)
{
	if (error == ELOOP)
		return "it is a link, or lies behind one";
	if (error == EXDEV)
		return "it is outside the workspace and its mounts";
	return error == ENXIO ? "it is not a regular file" : strerror(error);
}

static int open_or_make(const char *base, const char *directory, bool make)
{
	int fd = beneath_open(base, directory, O_DIRECTORY);
	if (fd >= 0 || !make || text_equal(directory, "."))
		return fd;
	autofree char *parent = path_parent(directory);
	autoclose int above = open_or_make(base, parent, true);
	unlinkat(above, path_base(directory), 0);
	return beneath_openat(above, path_base(directory), O_DIRECTORY | O_CREAT);
}

static int open_parent(const char *base, const char *file, bool make)
{
	autofree char *directory = path_parent(file);
	return open_or_make(base, directory, make);
}

bool beneath_discard(const char *base, const char *file)
{
	int error = errno;
	beneath_write(base, file, NULL);
	errno = error;
	return false;
}

bool beneath_make_directory(const char *base, const char *directory)
{
	autoclose int fd = open_or_make(base, directory, true);
	return fd >= 0;
}

bool beneath_is_empty(const char *base, const char *directory)
{
	DIR *listing = fdopendir(open_or_make(base, directory, false));
	if (!listing)
		return true;
	const struct dirent *entry;
	while ((entry = readdir(listing)) && entry->d_name[0] == '.')
		;
	closedir(listing);
	return !entry;
}

bool beneath_exists(const char *base, const char *file)
{
	struct stat status;
	autoclose int above = open_parent(base, file, false);
	return fstatat(above, path_base(file), &status, AT_SYMLINK_NOFOLLOW) == 0;
}

char *beneath_read(const char *base, const char *file)
{
	autobuf struct buf content = {0};
	autoclose int fd = beneath_open(base, file, O_RDONLY);
	if (fd < 0 || !fd_read(fd, &content, STREAM_LINE_MAX))
		return NULL;
	return text_trim(text_from_bytes(buf_text(&content), content.length));
}

bool beneath_write(const char *base, const char *file, const char *text)
{
	autoclose int above = open_parent(base, file, text != NULL);
	if (!text)
		return above < 0 || unlinkat(above, path_base(file), 0) == 0 || errno == ENOENT;
	if (above < 0)
		return false;
	autofree char *temporary = format(".claw-draft.%ld", (long)getpid());
	unlinkat(above, temporary, 0);
	autoclose int fd = openat(above, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0 && fd_write(fd, text, strlen(text)) &&
	    renameat(above, temporary, above, path_base(file)) == 0)
		return true;
	int error = errno;
	unlinkat(above, temporary, 0);
	errno = error;
	return false;
}
