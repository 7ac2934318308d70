/*
 * Prints the home as a tar archive. The system's tar cannot be used for that: an agent may swap a
 * link in while it reads, and lead it to the owner's files. This walks by descriptors instead.
 */
#include "base/file/descriptor.h"
#include "base/file/path.h"
#include "base/platform/platform.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/freeze.h"
#include "store/settings/home.h"
#include "tar.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define PATH_LENGTH_MAX (PATH_MAX - 256) /* leaves room for the path of the home */
#define HOLES_MAX (1LL << 30)
#define AGENT_HOME "state/workspaces/*/home/"

static const char usage[] = "usage: backup >ARCHIVE\n";

/* What is made again when it is needed, belongs to this machine, or to a running process. */
static const char *const left_out[] = {"srt",
                                       "*-bridge",
                                       "state/runtime*",
                                       "state/sandbox-problem",
                                       "state/supervisor",
                                       "state/workspaces/*/requests",
                                       "state/workspaces/*/unfinished",
                                       "queue/incoming/tmp/*",
                                       "queue/*/*/tmp/*",
                                       "queue/*/*/new/progress-*",
                                       AGENT_HOME ".cache",
                                       AGENT_HOME "Library/Caches",
                                       AGENT_HOME ".npm/_cacache",
                                       AGENT_HOME ".cargo/registry",
                                       AGENT_HOME "go/pkg/mod",
                                       AGENT_HOME ".local/share/pnpm/store"};

/* The owner may have linked these to a dotfile or another disk, and no agent can. */
static const char *const followed[] = {"*", "workspaces/*"};

struct stored {
	char *identity, *path;
};

static void *stored; /* a tsearch tree of the files that may come again */

static bool matches(const char *path, const char *const patterns[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fnmatch(patterns[i], path, FNM_PATHNAME) == 0)
			return true;
	return false;
}

static void leave_out(const char *path, const char *why)
{
	log_warn("left out %s: %s", path, why);
}

/* Only a workspace's files may be missing from a backup that succeeds. */
static void cannot_read(const char *path)
{
	if (errno == ENOENT)
		return;
	if (errno == EIO || !(text_starts(path, "workspaces/") || text_starts(path, "removed/") ||
	                      text_starts(path, "state/workspaces/")))
		die(EX_IOERR, "cannot read %s/%s: %s", home_directory(), path, strerror(errno));
	leave_out(path, strerror(errno));
}

static int by_identity(const void *a, const void *b)
{
	return strcmp(((const struct stored *)a)->identity, ((const struct stored *)b)->identity);
}

/*
 * The path under which this file is in the archive already, or NULL. A record may be linked into
 * queue/seen at any moment, and a restored one runs only if that is still the same file.
 */
static const char *stored_as(const char *path, const struct stat *status)
{
	if (status->st_nlink == 1 && !text_starts(path, "queue/"))
		return NULL;
	/* With the time and size, as the inode of a deleted file is used again. */
	autofree char *identity = format("%llx %llx %llx %llx", (unsigned long long)status->st_dev,
	                                 (unsigned long long)status->st_ino, platform_modified(status),
	                                 (long long)status->st_size);
	struct stored **found = tfind(&(struct stored){.identity = identity}, &stored, by_identity);
	if (found)
		return (*found)->path;
	struct stored *entry = xcalloc(sizeof *entry);
	*entry = (struct stored){xstrdup(identity), xstrdup(path)};
	tsearch(entry, &stored, by_identity);
	return NULL;
}

static void add_file(int fd, const char *path, const struct stat *status)
{
	if (status->st_size > HOLES_MAX && status->st_size / 100 > status->st_blocks * 512) {
		leave_out(path, "it is a sparse file of more than 1 GiB");
		return;
	}
	const char *first = stored_as(path, status);
	if (first && !text_equal(first, path))
		tar_add(TAR_HARD_LINK, path, status, first);
	else if (!first && !tar_add_file(path, status, fd))
		log_warn("%s was rewritten while it was read, so its copy is not whole", path);
}

static void add_link(int parent, const char *path, const struct stat *status)
{
	char target[PATH_LENGTH_MAX + 2] = "";
	if (readlinkat(parent, path_base(path), target, sizeof target - 1) < 0)
		cannot_read(path);
	else if (strlen(target) > PATH_LENGTH_MAX)
		leave_out(path, "its target is too long");
	else
		tar_add(TAR_SYMBOLIC_LINK, path, status, target);
}

static struct strings list(int fd, const char *path)
{
	struct strings names = {0};
	DIR *listing = fdopendir(dup(fd));
	for (const struct dirent *entry; listing && (errno = 0, entry = readdir(listing));)
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			strings_add(&names, entry->d_name);
	if (errno)
		cannot_read(path);
	if (listing)
		closedir(listing);
	strings_sort(&names);
	return names;
}

static void add(int parent, const char *path);

/* Git writes an object before any ref or index names it, so objects are read after those. */
static void add_directory(int fd, const char *path, const struct stat *status)
{
	/* A project's checkout and snapshots must agree: see lock_review in lib/sh/project.sh. */
	autoclose int review = fnmatch("state/workspaces/*", path, FNM_PATHNAME)
	                           ? -1
	                           : openat(fd, "review", O_RDONLY | O_DIRECTORY);
	if (review >= 0)
		flock(review, LOCK_EX);
	tar_add(TAR_DIRECTORY, path, status, "");
	autostrings struct strings names = list(fd, path);
	for (int objects = 0; objects < 2; objects++)
		for (size_t i = 0; i < names.count; i++)
			if (text_equal(names.items[i], "objects") == objects) {
				autofree char *below = format("%s/%s", path, names.items[i]);
				add(fd, below);
			}
}

/* Sockets and pipes hold nothing, and a restored lock of Git's would never be released. */
static void add(int parent, const char *path)
{
	if (matches(path, left_out, COUNT(left_out)) ||
	    (strstr(path, "/.git/") && text_ends(path, ".lock")))
		return;
	bool follow = matches(path, followed, COUNT(followed));
	struct stat status;
	if (strlen(path) > PATH_LENGTH_MAX) {
		leave_out(path, "its path is too long");
	} else if (fstatat(parent, path_base(path), &status, follow ? 0 : AT_SYMLINK_NOFOLLOW)) {
		cannot_read(path);
	} else if (S_ISLNK(status.st_mode)) {
		add_link(parent, path, &status);
	} else if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
		autoclose int fd =
		    openat(parent, path_base(path), O_RDONLY | O_NONBLOCK | (follow ? 0 : O_NOFOLLOW));
		if (fd < 0 || fstat(fd, &status))
			cannot_read(path);
		else if (S_ISDIR(status.st_mode))
			add_directory(fd, path, &status);
		else if (S_ISREG(status.st_mode))
			add_file(fd, path, &status);
	}
}

/*
 * The queues come last, so that they hold every message that a receiver's or a task's state counts
 * as delivered. Their files may be large, and most are stored before the freeze.
 */
int main(int argc, char **argv)
{
	static char buffer[1 << 16];
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	home_open(NULL);
	int home = open(home_directory(), O_RDONLY | O_DIRECTORY);
	autostrings struct strings names = list(home, ".");
	for (size_t i = 0; i < names.count; i++)
		if (!text_in(names.items[i], "queue inject"))
			add(home, names.items[i]);
	autoclose int queue = openat(home, "queue", O_RDONLY | O_DIRECTORY);
	if (queue >= 0)
		add(queue, "queue/files");
	if (!freeze_queues())
		die(EX_TEMPFAIL, "cannot lock the queues: %s", strerror(errno));
	add(home, "queue");
	add(home, "inject");
	tar_finish();
	return EX_OK;
}
