#include "workspace/generation.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "store/record/record.h"
#include "store/settings/home.h"
#include "workspace/workspace.h"

#include <sys/file.h>

#define EXIT_TIMEOUT (10 * SECOND)

static void (*on_advance)(void);

void generation_advance(const char *workspace)
{
	autofree char *path = home_path("state/signatures/%s", workspace);
	autofree char *id = record_new_id();
	file_replace(path, id, FILE_UNSYNCED);
}

char *generation_current(const char *workspace)
{
	autofree char *path = home_path("state/signatures/%s", workspace);
	return file_text(path);
}

static void changed(void *context, const char *name, bool finished)
{
	if (!name || *name != '.')
		on_advance();
}

void generation_watch(void (*advanced)(void))
{
	if (on_advance)
		return;
	on_advance = advanced;
	autofree char *directory = home_path("state/signatures");
	watch_directory(directory, changed, NULL);
	on_advance();
}

static int open_agent_lock(const char *workspace)
{
	autofree char *path = workspace_state(workspace, "agent");
	return lock_open(path);
}

int generation_hold(const char *workspace)
{
	int fd = open_agent_lock(workspace);
	lock_peek(fd);
	return fd;
}

bool generation_await_older(const char *workspace)
{
	autoclose int fd = open_agent_lock(workspace);
	for (long long end = clock_steady() + EXIT_TIMEOUT; clock_steady() < end; poll(NULL, 0, 10))
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return true;
	return false;
}
