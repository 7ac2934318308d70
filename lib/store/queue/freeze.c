#include "store/queue/freeze.h"

#include "base/file/descriptor.h"
#include "base/file/directory.h"
#include "base/file/lock.h"
#include "store/settings/home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

static int shared = -1, depth;

bool freeze_queues(void)
{
	autofree char *path = home_path("queue");
	return directory_make(path) && lock_wait(path) >= 0;
}

/* If the lock cannot be had, the message matters more than the backup. */
void freeze_prevent(void)
{
	if (depth++)
		return;
	autofree char *path = home_path("queue");
	shared = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (shared >= 0 && flock(shared, LOCK_SH) && errno == EINTR)
		continue;
}

void freeze_allow(void)
{
	if (!--depth)
		close_indirect(&shared);
}

bool rename_record(const char *from, const char *to)
{
	freeze_prevent();
	bool renamed = rename(from, to) == 0;
	freeze_allow();
	return renamed;
}
