/*
 * What a mount needs to know of a Git repository. Its files are read, and Git is never run: Git
 * would run what the repository's settings name, and the agent may have written those.
 * Paths are absolute and without links. The caller frees each result.
 */
#pragma once

#include <stdbool.h>

bool git_is_directory(const char *path);       /* one like .git, of any name */
char *git_directory_of(const char *work_tree); /* its .git, or what that file names */

/* The nearest work tree above `path` that lies within `outermost`, or NULL. */
char *git_work_tree_above(const char *path, const char *outermost);

bool git_tracks(const char *work_tree, const char *path); /* or anything below it */

/* The work tree that a linked worktree's or a submodule's Git directory names, or NULL. */
char *git_work_tree_of(const char *git_directory);

/*
 * Where a linked worktree or a submodule keeps its history. NULL unless that place names the work
 * tree in turn, since a .git file can be made to point anywhere.
 */
char *git_history_of(const char *work_tree);
