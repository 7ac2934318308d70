/*
 * A bind mount follows a file's inode, not its name. When an editor saves by renaming, the sandbox
 * goes on seeing the old file, and a file that was hidden or read-only no longer is. So the sandbox
 * lists its inodes in state/workspaces/NAME/bound/, and the runner restarts the agent if one
 * differs. The files that hold a model's key are listed too, as they are read only at the start.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/*
 * Adds a path and its inode to `list`. Give `with_ctime` for a file that the sandbox does not keep
 * open, since a new file may then get the same inode number.
 */
void bound_files_add(struct buf *list, const char *path, bool with_ctime);

/* For a JSON file that is rewritten often: only a change of this top-level member counts. */
void bound_files_add_member(struct buf *list, const char *path, const cJSON *member);

/* Each driver has a list, named by the id that the runner gives it. Its first sandbox saves it. */
#define DRIVER_ID_VARIABLE "CLAW_DRIVER_ID"
void bound_files_save(const char *workspace, const struct buf *list);
bool bound_files_changed(const char *workspace, const char *driver_id);
void bound_files_forget(const char *workspace, const char *driver_id); /* NULL for all */
