#include "base/file/descriptor.h"

#include <errno.h>
#include <unistd.h>

void close_indirect(int *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

bool fd_read(int fd, struct buf *content, size_t limit)
{
	char bytes[16384];
	for (ssize_t length; (length = read(fd, bytes, sizeof bytes));) {
		if (length < 0)
			return false;
		if (content->length + (size_t)length > limit) {
			errno = EFBIG;
			return false;
		}
		buf_add(content, bytes, (size_t)length);
	}
	return true;
}

bool fd_write(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, (const char *)bytes + done, length - done);
		if (written < 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

bool fd_copy(int from, int to, long long limit)
{
	char bytes[65536];
	for (ssize_t length; (length = read(from, bytes, sizeof bytes));) {
		if (length > 0 && (limit -= length) < 0)
			errno = EFBIG;
		if (length < 0 || limit < 0 || !fd_write(to, bytes, (size_t)length))
			return false;
	}
	return true;
}
