/* queue/failed holds the records that cannot succeed as they are. A "failure" field says why. */
#pragma once

#include "store/record/record.h"

/* `queue` names where a retry should go. Failure is false, with errno. */
bool failed_keep(const cJSON *record, const char *queue, const char *reason);

/* Input that is not a record is kept unchanged as NAME.raw, and NAME.json has the reason. */
bool failed_keep_file(const char *path, const char *queue, const char *reason);
bool failed_keep_line(const char *line, size_t length, const char *queue, const char *reason);

typedef bool failure_test(const cJSON *failure, const void *context);

/* Lists the paths of up to `most` failures that are wanted, newest first. */
void failed_find(failure_test *wanted, const void *context, size_t most, struct strings *paths);
char *failed_newest(failure_test *wanted, const void *context); /* or NULL; caller frees */
