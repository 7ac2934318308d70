#include "thread_index.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/driver.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <unistd.h>

void thread_index_drop_if_moved(void)
{
	autofree char *home = workspace_state(driver_workspace(), "home");
	autofree char *record = workspace_state(driver_workspace(), "codex-home");
	autoclose int fd = lock_wait(record);
	autofree char *before = file_text(record);
	if (fd < 0 || text_equal(before, home))
		return;
	autofree char *path = format("%s/.codex", home);
	autoclose int directory = beneath_open(home, ".codex", O_DIRECTORY);
	autostrings struct strings names = {0};
	directory_list(path, &names);
	for (size_t i = 0; i < names.count; i++)
		if (text_starts(names.items[i], "state_") && strstr(names.items[i], ".sqlite"))
			unlinkat(directory, names.items[i], 0);
	if (ftruncate(fd, 0) || !fd_write(fd, home, strlen(home)))
		log_warn("cannot write %s: %s", record, strerror(errno));
}
