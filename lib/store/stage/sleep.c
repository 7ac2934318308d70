#include "store/stage/sleep.h"

#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/alarm.h"
#include "store/settings/settings.h"
#include "store/stage/sleeper.h"

#include <fcntl.h>
#include <sysexits.h>
#include <unistd.h>

#define SOCKET_FD 3
#define SLEEP_AFTER (2 * MINUTE) /* by then, libcurl would not reuse a connection either */

static bool has_supervisor, resumed;
static int lock = -1;

void sleep_resume(void)
{
	has_supervisor = true;
	fcntl(SOCKET_FD, F_SETFD, FD_CLOEXEC);
	autofree struct sleeper *sleeper = sleeper_receive(SOCKET_FD);
	if (!sleeper)
		return;
	resumed = true;
	lock = sleeper->fds.lock;
	watch_resume(sleeper->fds.events);
	close(sleeper->fds.alarm); /* the stage works out its time afresh */
	settings_resume(sleeper->settings);
	free(sleeper->settings);
}

bool sleep_was_resumed(void)
{
	return resumed;
}

int sleep_lock_open(const char *path)
{
	if (!resumed)
		lock = lock_open(path);
	return lock;
}

static void fall_asleep(void)
{
	autofree char *settings = settings_print();
	struct sleeper sleeper = {{lock, watch_descriptor(), alarm_descriptor()}, settings};
	if (sleeper_send(SOCKET_FD, &sleeper))
		loop_exit(EX_OK);
	else /* as on a system that has no such descriptors to pass */
		loop_on_idle(0, NULL, NULL);
}

void sleep_when_idle(bool (*may_sleep)(void))
{
	long long warm = setting_count("models.idle_timeout") * SECOND;
	if (has_supervisor)
		loop_on_idle(warm && warm < SLEEP_AFTER ? warm : SLEEP_AFTER, may_sleep, fall_asleep);
}
