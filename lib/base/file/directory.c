#include "base/file/directory.h"

#include "base/file/descriptor.h"
#include "base/file/path.h"
#include "base/platform/platform.h"
#include "base/process/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

bool directory_sync(const char *path)
{
	autoclose int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd >= 0 && platform_sync(fd);
}

bool directory_sync_parent(const char *path)
{
	autofree char *parent = path_parent(path);
	return directory_sync(parent);
}

bool directory_make(const char *path)
{
	if (mkdir(path, 0700) == 0)
		return directory_sync_parent(path);
	if (errno == ENOENT && directory_make_parent(path) && mkdir(path, 0700) == 0)
		return directory_sync_parent(path);
	return errno == EEXIST;
}

bool directory_make_parent(const char *path)
{
	autofree char *parent = path_parent(path);
	return directory_make(parent);
}

bool directory_list(const char *path, struct strings *names)
{
	DIR *directory = opendir(path);
	if (!directory)
		return errno == ENOENT;
	for (const struct dirent *entry; (errno = 0, entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			strings_add(names, entry->d_name);
	int error = errno;
	closedir(directory);
	strings_sort(names);
	errno = error;
	return !error;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

bool tree_remove(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

struct dated_entry {
	const char *name;
	long long modified, bytes;
};

static int newest_first(const void *a, const void *b)
{
	long long first = ((const struct dated_entry *)a)->modified;
	long long second = ((const struct dated_entry *)b)->modified;
	return (first < second) - (first > second);
}

void directory_prune(const char *path, struct quota quota)
{
	autostrings struct strings names = {0};
	autoclose int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || !directory_list(path, &names))
		return;
	autofree struct dated_entry *entries = xcalloc(names.count * sizeof *entries);
	size_t count = 0;
	for (size_t i = 0; i < names.count; i++) {
		struct stat status;
		if (fstatat(fd, names.items[i], &status, AT_SYMLINK_NOFOLLOW) == 0)
			entries[count++] = (struct dated_entry){
			    names.items[i], platform_modified(&status) / 1000, status.st_size};
	}
	qsort(entries, count, sizeof *entries, newest_first);

	long long bytes = 0, now = clock_now();
	for (size_t i = 0; i < count; i++) {
		bytes += entries[i].bytes;
		if ((quota.count && i >= quota.count) || (quota.bytes && bytes > quota.bytes) ||
		    (quota.age && now - entries[i].modified > quota.age)) {
			autofree char *entry = format("%s/%s", path, entries[i].name);
			if (unlinkat(fd, entries[i].name, 0) && !quota.untrusted)
				tree_remove(entry);
		}
	}
}
