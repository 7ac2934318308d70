/*
 * Which ids a stage has already dealt with. queue/seen/STAGE.ID is a hard link to the record's
 * file, so making it is an atomic test-and-set, and the same file met again after a crash is no
 * duplicate.
 */
#pragma once

#include <stdbool.h>

enum seen {
	SEEN_FIRST,
	SEEN_BEFORE,
	SEEN_ERROR, /* with errno */
};

enum seen seen_mark(const char *stage, const char *id, const char *path);
void seen_note(const char *stage, const char *id); /* an empty, unsynced marker */
bool seen_has(const char *stage, const char *id);
bool seen_forget(const char *stage, const char *id); /* and syncs that */
void seen_require_links(void);                       /* dies on a file system without hard links */
bool seen_sync(void); /* call it before removing a marked record's file */
