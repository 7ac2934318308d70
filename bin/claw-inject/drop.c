#include "drop.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "prompt.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define UNCHANGED_FOR (5 * SECOND)

void drop_free(struct drop *drop)
{
	free(drop->path);
	cJSON_Delete(drop->record);
	free(drop->fingerprint);
	*drop = (struct drop){0};
}

static int open_drop(const char *path)
{
	return open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static char *fingerprint_of(const struct stat *status, const struct buf *bytes)
{
	return format("%llx-%llx-%zx-%llx", (unsigned long long)status->st_ino,
	              platform_modified(status), bytes->length,
	              (unsigned long long)text_hash(buf_text(bytes)));
}

/* A writer may have opened it, or put another in its place, since it was read. */
static bool remove_if_unchanged(const char *aside)
{
	autoclose int fd = open_drop(aside);
	autobuf struct buf bytes = {0};
	struct stat status;
	if (fd < 0 || platform_writers(fd) == WRITERS_SOME || fstat(fd, &status) ||
	    !fd_read(fd, &bytes, RECORD_MESSAGE_MAX))
		return false;
	autofree char *fingerprint = fingerprint_of(&status, &bytes);
	return text_equal(path_base(aside) + strlen(DROP_ASIDE), fingerprint) && unlink(aside) == 0;
}

/* How much of a renamed file is committed already. Its name has the fingerprint of that part. */
static size_t length_taken(const char *name, const struct stat *status, const struct buf *bytes)
{
	unsigned long long inode, hash;
	size_t length;
	if (sscanf(name, DROP_ASIDE "%llx-%*x-%zx-%llx", &inode, &length, &hash) != 3 ||
	    inode != status->st_ino || length > bytes->length)
		return 0;
	autofree char *start = xstrndup(buf_text(bytes), length);
	return text_hash(start) == hash ? length : 0;
}

static enum drop_state readiness(int fd, const struct stat *status, enum drop_event event)
{
	enum writers writers = platform_writers(fd);
	if (writers != WRITERS_UNKNOWN)
		return writers == WRITERS_SOME ? DROP_BUSY : DROP_READ;
	if (event == DROP_EVENT_OPENED && S_ISREG(status->st_mode) && status->st_nlink == 1)
		return DROP_BUSY;
	long long age = llabs(clock_now() - platform_modified(status) / 1000);
	return event == DROP_EVENT_FINISHED || age >= UNCHANGED_FOR ? DROP_READ : DROP_TOO_FRESH;
}

static void refuse(struct drop *drop, const char *why)
{
	autofree char *name = text_from_bytes(path_base(drop->path), strlen(path_base(drop->path)));
	autofree char *block = text_code_block(name);
	autofree char *text = format(
	    "An injected file was not run: %s. It is kept as a `.rejected` file.\n\n%s", why, block);
	log_warn("%s is set aside: %s", drop->path, why);
	drop->refused = true;
	drop->record = workspace_route(WORKSPACE_MAIN);
	json_set_string(drop->record, "kind", "notice");
	json_set_string(drop->record, "message", text);
}

enum drop_state drop_read(struct drop *drop, const char *path, enum drop_event event)
{
	struct stat status;
	if (lstat(path, &status) || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) ||
	    (text_starts(path_base(path), DROP_ASIDE) && remove_if_unchanged(path)))
		return DROP_DONE;
	autoclose int fd = open_drop(path);
	if (fd < 0 && errno == ENOENT)
		return DROP_DONE;
	if (fd < 0 && errno != EACCES && !S_ISLNK(status.st_mode))
		return DROP_TOO_FRESH; /* out of descriptors or memory, for now */
	enum drop_state state = S_ISLNK(status.st_mode) ? DROP_READ : readiness(fd, &status, event);
	if (state != DROP_READ)
		return state;

	autobuf struct buf bytes = {0};
	const char *refusal = NULL;
	*drop = (struct drop){.path = xstrdup(path)};
	if (fd < 0) /* a link is not followed: it could point to a secret */
		refusal = S_ISLNK(status.st_mode) ? "it is a symbolic link" : "claw may not read it";
	else if (fstat(fd, &status) || !fd_read(fd, &bytes, RECORD_MESSAGE_MAX))
		refusal = errno == EFBIG ? PROMPT_TOO_LARGE : strerror(errno);
	drop->fingerprint = fingerprint_of(&status, &bytes);
	if (!refusal) {
		buf_shift(&bytes, length_taken(path_base(path), &status, &bytes));
		if (utf8_is_valid(buf_text(&bytes), bytes.length))
			drop->record = prompt_record(&bytes, NULL, &refusal);
		else
			refusal = "it is not UTF-8 text";
	}
	if (refusal)
		refuse(drop, refusal);

	/* The id is the same after a crash. The ctime tells apart two copies with the same mtime. */
	autofree char *id = format("inject-%llx-%s", platform_changed(&status), drop->fingerprint);
	if (drop->record)
		json_set_string(drop->record, "id", id);
	return DROP_READ;
}

/* It is renamed first, so that no writer opens it again. Text added meanwhile is read next. */
void drop_remove(const struct drop *drop)
{
	autofree char *directory = path_parent(drop->path);
	const char *name = path_base(drop->path);
	autofree char *aside =
	    drop->refused ? format("%s/%.100s.%lld.rejected", directory, name, clock_unique_us())
	                  : format("%s/" DROP_ASIDE "%s", directory, drop->fingerprint);
	if (rename(drop->path, aside) && errno != ENOENT)
		log_warn("cannot remove %s: %s", drop->path, strerror(errno));
	else if (!drop->refused)
		remove_if_unchanged(aside);
}
