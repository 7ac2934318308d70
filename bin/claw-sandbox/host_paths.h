/* Small questions about paths on the host. */
#pragma once

#include "base/file/path.h"
#include "base/text/buf.h"

bool path_within_any(const char *path, const struct strings *directories);
int path_type(const char *path);           /* as in a dirent: DT_DIR, DT_LNK and so on */
const char *owner_home(void);              /* without links, borrowed */
char *owner_config_path(const char *name); /* in ~/.config, or wherever that is; caller frees */
