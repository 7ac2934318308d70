#include "base/platform/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#ifdef __linux__
#include <sys/vfs.h>

/* On NFS, CIFS and SMB2, a refused lease does not prove that there is a writer. */
static bool is_remote(unsigned type)
{
	return type == 0x6969 || type == 0xFF534D42 || type == 0xFE534D42;
}

/* A read lease is refused for as long as anyone has the file open for writing. */
enum writers platform_writers(int fd)
{
	struct statfs system;
	if (fstatfs(fd, &system) || is_remote((unsigned)system.f_type))
		return WRITERS_UNKNOWN;
	fcntl(fd, F_SETSIG, SIGURG); /* a writer breaks the lease, and SIGIO would kill us */
	if (fcntl(fd, F_SETLEASE, F_RDLCK))
		return errno == EAGAIN ? WRITERS_SOME : WRITERS_UNKNOWN;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return WRITERS_NONE;
}

#else
enum writers platform_writers(int fd)
{
	return WRITERS_UNKNOWN;
}
#endif
