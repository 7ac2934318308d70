/* The syntax of git-config(1). Git itself is not run, as that would slow every start. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/*
 * A file's settings in order, each {section, subsection, name, value}, with the section and the
 * name in lower case. Includes are not followed, and a missing file has none. Caller frees.
 */
cJSON *git_config_read(const char *path);

void git_config_print(struct buf *text, const cJSON *entry);
