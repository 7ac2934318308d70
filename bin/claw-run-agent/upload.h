#pragma once

#include "base/text/json.h"

/* Copies one of a record's files to the workspace's uploads/. Its path there, or NULL with errno.
 */
char *upload_save(const char *workspace, const cJSON *file);
