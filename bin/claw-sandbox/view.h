/* The parts of the host's file system that a sandbox shows, each at its own path. */
#pragma once

#include "base/text/buf.h"

enum sight {
	SIGHT_LINK, /* a copy of a symbolic link */
	SIGHT_READ,
	SIGHT_WRITE,
	SIGHT_SCRATCH, /* empty, writable and fleeting */
	SIGHT_HIDDEN,
};

struct view {
	struct view_entry {
		char *path;
		enum sight sight;
		bool contested; /* an agent that is running may swap a step of the path for a link */
	} * entries;
	size_t count;
};

void view_add(struct view *view, enum sight sight, const char *path);
void view_add_contested(struct view *view, enum sight sight, const char *path);

/* The innermost entry at or above `path`, or NULL. */
const struct view_entry *view_cover(const struct view *view, const char *path);

/* Puts parents first, and drops the entries that change nothing. */
void view_settle(struct view *view);

bool path_within(const char *path, const char *directory); /* or equal; both without links */
bool path_is_directory(const char *path);
int path_type(const char *path); /* as in a dirent: DT_DIR, DT_LNK and so on */
const char *owner_home(void);    /* without links, borrowed */
