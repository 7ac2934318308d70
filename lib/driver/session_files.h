/* The files in which an agent keeps its sessions. Only a shell in the sandbox changes them. */
#pragma once

#include "base/text/buf.h"

struct archive {
	const char *sessions;       /* below the agent's own directory */
	const char *setting;        /* optional: another place to import from */
	const char *before, *after; /* a session's path below `sessions`: patterns around its id */

	/* Shell, run with the id in $id and the directory of sessions in $sessions. */
	const char *remove; /* NULL if the agent is to be asked */
	const char *target; /* a word: where an import goes, given the original's name in $name */

	/*
	 * Optional, for an agent that needs more than a new UUID: makes a copy fit the workspace, and
	 * returns its new id, which must depend on the original's content alone. Caller frees.
	 */
	char *(*adapt)(struct buf *content);
};

/* Each ends in a `done` or `failed` event. */
void archive_import(const struct archive *archive, const char *id);
void archive_remove(const struct archive *archive, const char *id);
