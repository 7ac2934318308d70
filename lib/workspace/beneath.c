#include "workspace/beneath.h"

#include "base/file/file.h"
#include "base/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define CAREFULLY (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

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
	int fd = openat(directory, name, O_RDONLY | O_DIRECTORY | CAREFULLY), error = errno;
	if (fd >= 0)
		return fd;
	bool link = !fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) && S_ISLNK(status.st_mode);
	return fail(link ? ELOOP : error);
}

/*
 * A file with several hard links is taken, as backups make those. The agent cannot link to a file
 * outside: the sandbox shows each place as a mount of its own, and link(2) does not cross mounts.
 */
static int open_file(int directory, const char *name, int flags)
{
	struct stat status;
	int fd = openat(directory, name, flags | CAREFULLY, 0600);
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

int open_beneath(int directory, const char *relative, int flags)
{
	autostrings struct strings steps = {0};
	strings_split(&steps, relative, "/");
	if (*relative == '/' || strings_have(&steps, ".."))
		return fail(EXDEV);
	int fd = directory;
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

int open_beneath_path(const char *directory, const char *relative, int flags)
{
	autoclose int top = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return top < 0 ? -1 : open_beneath(top, relative, flags);
}

bool discard_beneath(const char *directory, const char *relative)
{
	int error = errno;
	autofree char *parent = path_parent(relative);
	autoclose int above = open_beneath_path(directory, parent, O_DIRECTORY);
	unlinkat(above, path_base(relative), 0);
	errno = error;
	return false;
}

const char *beneath_error(int error)
{
	if (error == ELOOP)
		return "it is a link, or lies behind one";
	if (error == EXDEV)
		return "it is outside the workspace";
	return error == ENXIO ? "it is not a regular file" : strerror(error);
}
