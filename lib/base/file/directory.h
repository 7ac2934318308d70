/* Making, listing and pruning directories. A failure returns false and sets errno. */
#pragma once

#include "base/text/buf.h"

bool directory_make(const char *path); /* like mkdir -p with mode 0700, and syncs the new names */
bool directory_make_parent(const char *path);
bool directory_sync(const char *path);
bool directory_sync_parent(const char *path);

/* Adds the names that do not start with a dot, and sorts the list. A missing directory is empty. */
bool directory_list(const char *path, struct strings *names);

/* Removes a file, or a directory and all below it. It follows no link. */
bool tree_remove(const char *path);

/* How much a directory may keep; 0 is no limit. */
struct quota {
	size_t count;
	long long bytes, age;
	bool untrusted; /* an agent could swap in a link, so only files go, through a descriptor */
};

void directory_prune(const char *path, struct quota quota); /* removes the oldest entries */
