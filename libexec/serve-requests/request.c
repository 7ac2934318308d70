#include "request.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/record/record.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define BATCH 256

static int queue = -1;

bool requests_open(const char *workspace)
{
	autofree char *path = workspace_state(workspace, "requests");
	return directory_make(path) && (queue = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0;
}

static char *parse(struct request *request)
{
	struct buf *bytes = &request->input;
	const char *at = buf_text(bytes), *end = at + bytes->length;
	long count = strtol(at, NULL, 10);
	if (count > REQUEST_WORDS_MAX)
		return format("a request has at most %d words; give long text on stdin", REQUEST_WORDS_MAX);
	for (long field = -2; field < count; field++) {
		if (count < 1 || !memchr(at, '\0', (size_t)(end - at)))
			break;
		if (field == -1)
			request->directory = xstrdup(at);
		else if (field >= 0)
			strings_add(&request->words, at);
		at += strlen(at) + 1;
	}
	if (count < 1 || request->words.count < (size_t)count)
		return xstrdup("that is not a whole request");
	buf_shift(bytes, (size_t)(at - buf_text(bytes)));
	return NULL;
}

/* Claims an entry by removing it. A directory is moved, as the agent could mislead a walk. */
static bool claim(int arrivals, const char *name)
{
	autofree char *unique = record_new_id();
	autofree char *aside = format("junk-%s", unique);
	return unlinkat(arrivals, name, 0) == 0 || renameat(arrivals, name, queue, aside) == 0;
}

static struct request *load(int fd, const char *name)
{
	struct request *request = xcalloc(sizeof *request);
	autofree char *waiting = format("waiting/%s", name);
	request->waiting = beneath_openat(queue, waiting, O_DIRECTORY);
	request->error = fd < 0 ? xstrdup("the host cannot open the request")
	                 : fd_read(fd, &request->input, REQUEST_BYTES_MAX)
	                     ? parse(request)
	                     : format("cannot read the request, of at most %zu MiB: %s",
	                              REQUEST_BYTES_MAX >> 20, strerror(errno));
	return request;
}

/*
 * A sandbox does not exit until its server has. So a short one, such as a task's gate, must not
 * serve the long request of another, such as a turn's question.
 */
static bool is_for_another_sandbox(const char *name)
{
	const char *at_sign = strrchr(name, '@');
	pid_t sandbox = at_sign ? (pid_t)strtol(at_sign + 1, NULL, 10) : 0;
	return sandbox > 0 && sandbox != getppid() && kill(sandbox, 0) == 0;
}

bool requests_take(void (*take)(struct request *request))
{
	int arrivals = beneath_openat(queue, "new", O_DIRECTORY | O_CREAT);
	if (arrivals < 0) /* the agent has put something else there */
		return claim(queue, "new") && mkdirat(queue, "new", 0700) == 0;
	DIR *listing = fdopendir(arrivals);
	autostrings struct strings names = {0};
	for (const struct dirent *entry; listing && names.count < BATCH && (entry = readdir(listing));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..") &&
		    !is_for_another_sandbox(entry->d_name))
			strings_add(&names, entry->d_name);
	strings_sort(&names);
	bool taken = false;
	for (size_t i = 0; i < names.count; i++) {
		autoclose int fd = beneath_openat(arrivals, names.items[i], O_RDONLY);
		if (!claim(arrivals, names.items[i]))
			continue;
		taken = true;
		take(load(fd, names.items[i])); /* even one that cannot be read: its client waits */
	}
	if (listing)
		closedir(listing);
	return taken;
}

long long request_heartbeat(const struct request *request)
{
	struct stat status;
	mkdirat(request->waiting, "served", 0700);
	if (fstatat(request->waiting, "pulse", &status, AT_SYMLINK_NOFOLLOW) == 0)
		return platform_modified(&status);
	return fstat(request->waiting, &status) == 0 && !status.st_nlink ? -1 : 0;
}

static void write_answer_file(const struct request *request, const char *name, const char *bytes,
                              size_t length)
{
	autoclose int fd = length && request->waiting >= 0
	                       ? beneath_openat(request->waiting, name, O_WRONLY | O_CREAT | O_EXCL)
	                       : -1;
	if (fd >= 0)
		fd_write(fd, bytes, length);
}

void request_answer(struct request *request, int status, const struct buf *output,
                    const struct buf *errors)
{
	autofree char *line = format("%d\n", status);
	write_answer_file(request, "stdout", output->data, output->length);
	write_answer_file(request, "stderr", errors->data, errors->length);
	write_answer_file(request, "status", line, strlen(line));
	close_indirect(&request->waiting);
	free(request->error);
	free(request->directory);
	strings_free(&request->words);
	buf_free(&request->input);
	free(request);
}
