#include "base/platform/usage.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/text/text.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#define KIB 1024
#define INODE_BYTES 1024 /* about what the kernel keeps for an empty file */

static long long number_after(const char *text, const char *field)
{
	const char *found = text ? strstr(text, field) : NULL;
	return found ? strtoll(found + strlen(field) + 1, NULL, 10) : 0;
}

long long platform_memory(const char *field)
{
	autofree char *text = file_text("/proc/meminfo");
	return number_after(text, field) * KIB;
}

/* Each runtime mounts a tmpfs at some of these. One that is ours too is not the sandbox's. */
static void add_scratch(struct usage *usage, const char *pid, struct strings *counted)
{
	static const char *const places[] = {"/tmp", "/var/tmp", "/run", "/dev", "/dev/shm"};
	for (size_t i = 0; i < COUNT(places); i++) {
		autofree char *path = format("/proc/%s/root%s", pid, places[i]);
		struct stat theirs, ours = {0};
		struct statvfs space;
		if (stat(path, &theirs))
			continue;
		autofree char *device = format("%llu", (unsigned long long)theirs.st_dev);
		if (strings_have(counted, device))
			continue;
		strings_add(counted, device);
		stat(places[i], &ours);
		if (theirs.st_dev != ours.st_dev && !statvfs(path, &space) && !(space.f_flag & ST_RDONLY))
			usage->bytes += (long long)((space.f_blocks - space.f_bfree) * space.f_frsize +
			                            (space.f_files - space.f_ffree) * INODE_BYTES);
	}
}

static void add_process(struct usage *usage, const char *pid, bool exact)
{
	static const char *const whole[] = {"\nRssAnon", "\nRssShmem", "\nVmSwap"};
	static const char *const share[] = {"\nPss_Anon", "\nPss_Shmem", "\nSwapPss"};
	autofree char *path = format("/proc/%s/status", pid), *status = file_text(path);
	autofree char *rollup_path = format("/proc/%s/smaps_rollup", pid);
	autofree char *rollup = exact ? file_text(rollup_path) : NULL;
	bool has_shares = rollup && strstr(rollup, share[0]); /* a process can forbid us to look */
	usage->threads += number_after(status, "\nThreads");
	usage->bytes += number_after(status, "\nVmPTE") * KIB;
	for (size_t i = 0; i < COUNT(whole); i++)
		usage->bytes +=
		    (has_shares ? number_after(rollup, share[i]) : number_after(status, whole[i])) * KIB;
}

static void list_children(const char *pid, struct strings *children)
{
	autofree char *directory = format("/proc/%s/task", pid);
	autostrings struct strings threads = {0};
	directory_list(directory, &threads);
	for (size_t i = 0; i < threads.count; i++) {
		autofree char *path = format("%s/%s/children", directory, threads.items[i]);
		autofree char *list = file_text(path);
		strings_split(children, list ? list : "", " ");
	}
}

struct usage platform_usage_below(pid_t ancestor, bool exact)
{
	struct usage usage = {0};
	autostrings struct strings pids = {0}, counted = {0};
	autofree char *first = format("%d", (int)ancestor);
	list_children(first, &pids);
	for (size_t i = 0; i < pids.count; i++) {
		add_process(&usage, pids.items[i], exact);
		add_scratch(&usage, pids.items[i], &counted);
		list_children(pids.items[i], &pids);
	}
	return usage;
}
