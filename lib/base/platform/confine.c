#include "base/platform/confine.h"

#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#if defined(__linux__)
#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

void platform_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static pid_t parent_of(pid_t pid)
{
	char text[128];
	snprintf(text, sizeof text, "/proc/%d/stat", pid);
	FILE *file = fopen(text, "re");
	if (!file)
		return 0;
	text[fread(text, 1, sizeof text - 1, file)] = '\0';
	fclose(file);
	const char *name_end = strrchr(text, ')'); /* "PID (NAME) STATE PARENT" */
	return name_end ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static void signal_below(int generation, int number)
{
	DIR *processes = opendir("/proc");
	pid_t self = getpid();
	for (const struct dirent *entry; processes && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10), above = pid;
		int depth = 0;
		for (; above > 1 && above != self; depth++)
			above = parent_of(above);
		if (above == self && depth >= generation)
			kill(pid, number);
	}
	if (processes)
		closedir(processes);
}

void platform_signal_descendants(int number)
{
	signal_below(1, number);
}

void platform_signal_grandchildren(int number)
{
	signal_below(2, number);
}

/* Landlock's scopes came with Linux 6.12, later than most systems' headers. */
void platform_block_abstract_sockets(void)
{
#ifdef SYS_landlock_create_ruleset
	const struct {
		uint64_t files, network, scopes;
	} handled = {.scopes = 1};
	int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
	if (rules >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
		syscall(SYS_landlock_restrict_self, rules, 0);
#endif
}

#else
#ifdef __FreeBSD__
#include <sys/procctl.h>
#endif

void platform_adopt_orphans(void)
{
#ifdef __FreeBSD__
	procctl(P_PID, getpid(), PROC_REAP_ACQUIRE, NULL);
#endif
}

void platform_signal_descendants(int number)
{
#ifdef __FreeBSD__
	procctl(P_PID, getpid(), PROC_REAP_KILL, &(struct procctl_reaper_kill){.rk_sig = number});
#endif
}

void platform_signal_grandchildren(int number)
{
}

void platform_block_abstract_sockets(void)
{
}
#endif
