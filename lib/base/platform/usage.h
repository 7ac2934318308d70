/* What a tree of processes uses. This reads Linux's /proc, and elsewhere finds nothing. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct usage {
	long long threads;
	long long bytes; /* private and shared memory, swap, and the files in a tmpfs of their own */
};

/* Of its descendants. Unless `exact`, which is slow, a page counts for each process that has it. */
struct usage platform_usage_below(pid_t ancestor, bool exact);

long long platform_memory(const char *field); /* MemTotal or MemAvailable, in bytes */
