/*
 * A sandbox binds files, not names. When an editor saves by rename, a mounted file stays the old
 * one inside, and a hidden or guarded one loses its cover. So state/workspaces/NAME/bound/ notes
 * which file each path was when the warm agent started, and the runner checks that before a turn.
 */
#pragma once

#include "base/text/buf.h"

void bound_files_add(struct buf *note, const char *path);

/* For a file that the sandbox does not hold open, whose inode number may therefore be reused. */
void bound_files_add_with_ctime(struct buf *note, const char *path);

/* Only the first note under each signature of handover.h is saved: it is the agent's sandbox's. */
void bound_files_save(const char *workspace, const struct buf *note);
bool bound_files_changed(const char *workspace);

/*
 * That leaves a save in the middle of a turn. So a writable mounted file is held open, and when the
 * sandbox ends, it is copied to the workspace if it was written after it had been replaced.
 */
void bound_files_keep_open(const char *path);
void bound_files_rescue(const char *workspace);
