/* Copies a record's files to the workspace's uploads/. */
#pragma once

#include "base/text/json.h"

/* Returns the path of the copy, or NULL with errno. Caller frees. */
char *upload_save(const char *workspace, const cJSON *file);
