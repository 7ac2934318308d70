#include "upload.h"

#include "access/access.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define NEW_FILE (O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC)
#define NAME_TRIES 1000
#define PARTIAL ".partial"    /* one name will do, as a workspace has one turn at a time */
#define SPARE_BYTES (1 << 20) /* a copy must leave room for the answer */

static const struct quota uploads_kept = {.count = 5000, .bytes = 2LL << 30, .untrusted = true};

static bool has_room(int directory, int from)
{
	struct statvfs disk;
	struct stat status;
	if (fstatvfs(directory, &disk) || !disk.f_blocks || fstat(from, &status))
		return true;
	errno = ENOSPC;
	return (long long)disk.f_bavail * (long long)disk.f_frsize >= status.st_size + SPARE_BYTES;
}

static bool copy(const char *source, int directory)
{
	autoclose int from = open(source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (from < 0 || !has_room(directory, from))
		return false;
	autoclose int to = openat(directory, PARTIAL, NEW_FILE, 0600);
	return to >= 0 && fd_copy(from, to, LLONG_MAX) && platform_sync(to);
}

/* With no room for a copy, hard-link the queue's file, which is removed with its record anyway. */
static bool hard_link(const char *source, int directory)
{
	int why_not_copied = errno;
	unlinkat(directory, PARTIAL, 0);
	bool linked =
	    attachment_is_staged(source) && linkat(AT_FDCWD, source, directory, PARTIAL, 0) == 0;
	errno = why_not_copied;
	return linked;
}

/* Renames PARTIAL to a name that is not taken, and returns that. Caller frees. */
static char *publish(int directory, const char *wanted)
{
	for (int tries = 1; tries < NAME_TRIES; tries++) {
		autofree char *name =
		    tries == 1 ? xstrdup(wanted)
		               : format("%lld-%s", tries < 10 ? tries : clock_unique_us(), wanted);
		struct stat status;
		if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
			continue;
		bool named = renameat(directory, PARTIAL, directory, name) == 0 && platform_sync(directory);
		return named ? xstrdup(name) : NULL;
	}
	errno = EEXIST;
	return NULL;
}

/* Returns the copy's name; or NULL with errno, and leaves nothing behind. Caller frees. */
static char *save(const char *source, int directory, bool may_link)
{
	if (directory < 0)
		return NULL;
	unlinkat(directory, PARTIAL, 0); /* a crash may have left one */
	bool whole = copy(source, directory) || (may_link && hard_link(source, directory));
	char *name = whole ? publish(directory, path_base(source)) : NULL;
	int error = errno;
	unlinkat(directory, PARTIAL, 0);
	errno = error;
	return name;
}

/* The copy in upload_dir is never a hard link, or the agent could change it. */
static void save_owner_copy(const char *source, const char *path)
{
	autoclose int directory =
	    directory_make(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	autofree char *name = save(source, directory, false);
	if (!name)
		log_warn("cannot save a copy in %s: %s", path, strerror(errno));
}

char *upload_save(const char *workspace, const cJSON *file)
{
	const char *source = json_text(file, "path"), *elsewhere = setting_text("upload_dir");
	autofree char *top = workspace_directory(workspace);
	autofree char *uploads = format("%s/uploads", top);
	directory_prune(uploads, uploads_kept);
	autoclose int directory =
	    workspace_make(workspace) ? beneath_open(top, "uploads", O_DIRECTORY | O_CREAT) : -1;
	autofree char *name = save(source, directory, true);
	if (name && elsewhere && text_equal(workspace, WORKSPACE_MAIN))
		save_owner_copy(source, elsewhere);
	return name ? format("%s/%s", uploads, name) : NULL;
}
