#include "store/stage/supervisor.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "store/settings/home.h"

#include <signal.h>

char *supervisor_path(void)
{
	return home_path("state/supervisor");
}

bool supervisor_tell_to_stop(void)
{
	autofree char *path = supervisor_path();
	autofree char *text = lock_held(path) ? file_text(path) : NULL;
	pid_t pid = text ? (pid_t)strtol(text, NULL, 10) : 0;
	return pid > 1 && kill(pid, SIGTERM) == 0;
}
