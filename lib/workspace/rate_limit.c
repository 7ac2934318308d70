#include "workspace/rate_limit.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "store/queue/capacity.h"
#include "workspace/workspace.h"

#include <string.h>

bool rate_limit_take(const char *workspace, const char *what, long long amount, long long most,
                     long long window)
{
	autofree char *file = format("rations/%s", what);
	autofree char *path = workspace_state(workspace, file);
	autoclose int fd = lock_wait(path);
	if (fd < 0)
		return false;
	autojson cJSON *old = file_json(path);
	long long since = json_integer(old, "since"), spent = json_integer(old, "spent");
	if (llabs(clock_now() - since) >= window) {
		since = clock_now();
		spent = 0;
	}
	if (spent + amount > most)
		return false;
	autofree char *text = format("{\"since\":%20lld,\"spent\":%20lld}\n", since, spent + amount);
	return fd_write(fd, text, strlen(text));
}

void rate_limit_require_room(const char *workspace, const cJSON *record, bool with_files)
{
	bool shared = workspace_is_shared(workspace);
	size_t most = shared ? BACKLOG_FOR_GUESTS : BACKLOG_FOR_SANDBOX;
	if (capacity_backlog(record_channel(record)) >= most)
		die(EX_TEMPFAIL, "%zu messages are waiting already, which is the limit", most);
	if ((shared || with_files) && !capacity_on_disk())
		die(EX_TEMPFAIL, "the host's disk is nearly full");
}
