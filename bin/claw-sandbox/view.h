/* The parts of the host's file system that a sandbox shows, nearly all at their own paths. */
#pragma once

#include "host_paths.h"

enum view_mode {
	VIEW_LINK, /* a copy of a symbolic link */
	VIEW_READ,
	VIEW_WRITE,
	VIEW_SCRATCH, /* an empty directory that lasts as long as the sandbox */
	VIEW_HIDDEN,
};

struct view {
	struct view_entry {
		char *path;
		const char *source; /* what is shown there, if not the path itself */
		enum view_mode mode;
		bool pinned; /* mounted by descriptor, as a running agent could swap the path for a link */
	} * entries;
	size_t count;
};

/* Returns the new entry, which is valid until the next is added. */
struct view_entry *view_add(struct view *view, enum view_mode mode, const char *path);

/* Shows `source`, writable, in place of all that is at or below `path`. */
void view_substitute(struct view *view, const char *path, const char *source);

/* The innermost entry at or above `path`, or NULL. */
const struct view_entry *view_enclosing(const struct view *view, const char *path);

bool view_shows(const struct view *view, const char *path); /* as it is, to read or to write */

/* Puts parents first, and drops the entries that change nothing. */
void view_normalize(struct view *view);
