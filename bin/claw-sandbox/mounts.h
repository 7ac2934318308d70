/* The extra mounts that the owner has asked for: see workspace/mount_list.h. */
#pragma once

#include "mount_policy.h"
#include "sandbox.h"
#include "view.h"

cJSON *mounts_load(const char *workspace); /* or exits; caller frees */

/* Call it for each mount in order: `binds` counts what the earlier ones have used. */
struct mount_policy mounts_policy(const char *workspace, const cJSON *mounts, const cJSON *mount,
                                  size_t *binds);

/* Adds them to the view, and to `inodes` for bound_files.h. The owner is told of any left out. */
void mounts_show(struct sandbox *sandbox, struct view *view, struct buf *inodes);

/* Whether those shown need share/claw/inside/guarded/git before Git on PATH. */
bool mounts_wrap_git(void);
