/*
 * The files in which an agent keeps its sessions. They lie where the agent can plant links, so only
 * a shell inside the sandbox changes them.
 */
#pragma once

#include "base/text/buf.h"

#define SESSION_MAX ((size_t)1 << 30)
#define NO_IMPORT_WHEN_SHARED "your sessions are not copied to a workspace that others can write to"

/* Where the lines of a session's file keep these. The id is on the first line with a directory. */
struct session_keys {
	const char *id, *directory, *message;
	const char *subagent; /* optional: only a subagent's session has it, on that line */
};

struct session_files {
	const char *directory;       /* below the agent's own */
	const char *setting;         /* optional: names another directory to import from */
	const char *prefix, *suffix; /* globs around the id, in a session's path below `directory` */
	struct session_keys keys;

	/* Shell, run with the id in $id and the directory of sessions in $sessions. */
	const char *remove; /* NULL if the agent has a request for that */
	const char *target; /* a word: where an import goes, given the original's name in $name */

	/*
	 * Optional, for an agent that needs more than a new UUID: makes a copy fit the workspace, and
	 * returns its new id, which must depend on the original's content alone. Caller frees.
	 */
	char *(*adapt)(struct buf *content);
};

/* Adds the paths of the owner's own sessions whose ids match the glob `id`, newest first. */
void session_files_find(const char *provider, const struct session_files *files, const char *id,
                        struct strings *paths);

/* Each ends in a `done` or `failed` event. */
void session_files_list(const char *provider, const struct session_files *files); /* the desk's */
void session_files_import(const char *provider, const struct session_files *files, const char *id);
void session_files_remove(const char *provider, const struct session_files *files, const char *id);
