#include "task/ticking.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "store/settings/home.h"
#include "task/calendar.h"

#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

bool tasks_are_ticking(void)
{
	autofree char *last = home_path(TICK_LAST);
	autofree char *lock = home_path(TICK_LOCK);
	autoclose int fd = lock_open(lock);
	struct stat status;
	return flock(fd, LOCK_EX | LOCK_NB) ||
	       (stat(last, &status) == 0 && llabs(calendar_now() - status.st_mtime) < HOUR_S);
}
