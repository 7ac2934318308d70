/* Failure is false, with errno. */
#pragma once

#include "base/text/buf.h"

bool directory_make(const char *path); /* with its parents, private and synced */
bool directory_make_above(const char *path);
bool directory_sync(const char *path);
bool directory_sync_above(const char *path);

/* The names that do not start with a dot, sorted. A missing directory has none. */
bool directory_list(const char *path, struct strings *names);

/* Removes a file, or a directory and all below it. It follows no link. */
bool tree_remove(const char *path);

/* How much a directory may keep; 0 is no limit. */
struct quota {
	size_t count;
	long long bytes, age;
	bool untrusted; /* someone may swap it for a link, so only files are removed, and not by path */
};

void directory_prune(const char *path, struct quota quota); /* removes the oldest entries */
