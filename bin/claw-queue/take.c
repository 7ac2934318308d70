/* claw-queue take: hands the oldest record to a script. */
#include "manage.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/queue/retention.h"
#include "store/queue/seen.h"
#include "store/settings/manifest.h"

#include <unistd.h>

#define NOTHING_TO_TAKE 1

static void command_exited(void *context, struct child *child)
{
	loop_exit(child->status);
}

static int deliver(char **command, const char *line)
{
	if (!*command)
		return fd_write(STDOUT_FILENO, line, strlen(line)) ? EX_OK : EX_IOERR;
	struct child *child = child_start(
	    &(struct child_plan){.argv = command, .shares_output = true, .exited = command_exited});
	if (!child)
		die(EX_UNAVAILABLE, "cannot run %s: %s", *command, strerror(errno));
	writer_add(&child->input, line, strlen(line));
	writer_close(&child->input);
	return loop_run();
}

/* The exit status, or -1 if the file held no record to hand over. */
static int take_file(const char *name, const char *path, char **command)
{
	autofree char *error = NULL;
	autojson cJSON *record = queue_read(path, &error);
	autofree char *line = record ? record_line(record) : NULL;
	if (error && failed_keep_file(path, name, error))
		log_warn("set aside %s in queue/failed: %s", path_base(path), error);
	if (!line)
		return -1;
	bool wanted = !record_is_progress(record) && !seen_has("take", record_id(record));
	int status = wanted ? deliver(command, line) : -1;
	if (status > 0 && status != EX_DATAERR)
		return status;
	if (status == EX_DATAERR && !failed_keep(record, name, "its taker refused it with status 65"))
		return EX_TEMPFAIL;
	seen_note("take", record_id(record));
	retention_sweep_sometimes(record_id(record));
	return unlink(path) == 0 && directory_sync_parent(path) ? status : EX_TEMPFAIL;
}

static void wake(void *context, const char *name, bool finished)
{
	if (*(bool *)context && finished)
		loop_exit(EX_OK);
}

int manage_take(const char *name, bool wait, char **command)
{
	if (!manage_is_queue(name))
		program_misuse("cannot take from %s", name);
	autofree char *queue = queue_path(name);
	autofree char *new = format("%s/new", queue);
	bool chat_queue =
	    text_starts(name, "outgoing/") && manifest_find(CHANNEL_MANIFESTS, path_base(name));
	autofree char *held = chat_queue ? path_parent(queue) : xstrdup(queue);
	autoclose int lock = queue_make(queue) ? lock_open(held) : -1;
	if (lock < 0 || !lock_try(lock))
		die(EX_TEMPFAIL, "cannot take from %s: %s", name,
		    lock < 0 ? strerror(errno) : "another process holds it");

	static bool sleeping;
	if (wait)
		watch_directory(new, wake, &sleeping);
	for (;;) {
		autostrings struct strings names = {0};
		directory_list(new, &names);
		for (size_t i = 0; i < names.count; i++) {
			autofree char *path = format("%s/%s", new, names.items[i]);
			int status = take_file(name, path, command);
			if (status >= 0)
				return status;
		}
		if (!wait)
			return NOTHING_TO_TAKE;
		sleeping = true;
		loop_run();
		sleeping = false;
	}
}
