/* The extra mounts that the owner has asked for: see workspace/mount_list.h. */
#pragma once

#include "sandbox.h"
#include "view.h"

/* It reports those refused, and adds to `inodes` for bound_files.h. */
void mounts_show(struct sandbox *sandbox, struct view *view, struct buf *inodes);

/* Whether those shown need share/claw/inside/guarded/git before Git on PATH. */
bool mounts_wrap_git(void);

char *mounts_resolve(const char *path); /* without ~ and links, or it exits; caller frees */
void mounts_allow(const char *workspace, const char *path, bool writable); /* as --allow does */

/* What claw mount does. Each exits on a mistake. */
void mounts_add(const char *workspace, const char *path, bool writable, bool allow);
void mounts_remove(const char *workspace, const char *path);
void mounts_list(const char *workspace, bool json);
