#include "store/stage/filter.h"

#include "base/log.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void log_errors(void *context, const char *bytes, size_t length)
{
	autofree char *text = text_trim(text_from_bytes(bytes, length));
	log_warn("filter: %s", text);
}

bool filter_open(const char *queue)
{
	static char script[] = "\"$0\" | \"$1\" put \"$2\" >/dev/null";
	autofree char *filter = home_path("filters/%s", queue), *put = program_path("bin/claw-queue");
	struct stat status;
	if (lstat(filter, &status) && errno == ENOENT)
		return false;
	/* It outlives us, so that what we print last still gets through. */
	struct child_plan plan = {.argv =
	                              (char *[]){"sh", "-c", script, filter, put, (char *)queue, NULL},
	                          .outlives_us = true};
	struct child *child = access(filter, X_OK) ? NULL : child_start(&plan);
	if (!child || dup2(child->input.fd, STDOUT_FILENO) < 0)
		die(EX_CONFIG, "cannot run %s: %s", filter, strerror(errno));
	writer_close(&child->input);
	child->err.bytes = log_errors;
	return true;
}
