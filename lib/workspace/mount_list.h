/*
 * state/workspaces/NAME/mounts.json lists the extra mounts that the owner has asked for, as
 * [{path, writable, for}]. `for` names the linked worktree or submodule whose Git history this is.
 * The runner restarts a warm agent when the file is replaced.
 */
#pragma once

#include "base/text/buf.h"

#define MOUNTS_FILE "mounts.json"

/* Adds each workspace that has asked for a writable mount at or above `path`, a real path. */
void mount_list_writers(const char *path, struct strings *workspaces);
