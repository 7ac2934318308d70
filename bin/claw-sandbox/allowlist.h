/* $CLAW_HOME/mount-allowlist.json, by which the owner limits what may be mounted. */
#pragma once

#include "base/text/json.h"

#define ALLOWLIST_FILE "mount-allowlist.json"

/* NULL with no *error if there is none. Caller frees both. */
cJSON *allowlist_read(char **error);

/* These take a path without links, and their results are borrowed. */
const cJSON *allowlist_root(const cJSON *allowlist, const char *path); /* the innermost, or NULL */
const char *allowlist_blocking(const cJSON *allowlist, const char *path); /* a pattern, or NULL */

bool allowlist_extend(cJSON *allowlist, const char *path, bool writable); /* false, with errno */
