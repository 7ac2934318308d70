/*
 * A file of JSON objects, one to a line, of which only the last few matter. It is for what each
 * turn updates: replacing a file waits for the disk even without a sync, and appending does not.
 */
#pragma once

#include "base/text/json.h"

/* Not synced. Now and then, all but the last `kept` are dropped. False, with errno. */
bool latest_add(const char *path, const char *json, int kept);

/* An array of the last `count`, oldest first, without any that a crash cut short. Caller frees. */
cJSON *latest_read(const char *path, int count);
