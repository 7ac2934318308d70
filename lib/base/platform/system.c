#include "base/platform/platform.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/prctl.h>
#elif defined(__FreeBSD__)
#include <sys/procctl.h>
#endif

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

bool platform_sync(int fd)
{
#ifdef F_FULLFSYNC
	if (fcntl(fd, F_FULLFSYNC) == 0) /* not every file system has it */
		return true;
#endif
	return fsync(fd) == 0;
}

static long long microseconds(struct timespec time)
{
	return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

long long platform_modified(const struct stat *status)
{
	return microseconds(status->st_mtim);
}

long long platform_changed(const struct stat *status)
{
	return microseconds(status->st_ctim);
}

void platform_end_with_parent(void)
{
#if defined(__linux__)
	prctl(PR_SET_PDEATHSIG, SIGTERM);
#elif defined(__FreeBSD__)
	procctl(P_PID, 0, PROC_PDEATHSIG_CTL, &(int){SIGTERM});
#endif
}
