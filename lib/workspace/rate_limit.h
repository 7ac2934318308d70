/* Limits on the requests, files and messages that a sandbox can make the host handle. */
#pragma once

#include "store/record/record.h"

/*
 * Counts `amount` against the limit called `what`, on disk. False if the total in this `window` of
 * time would pass `most`, or if it cannot be saved.
 */
bool rate_limit_take(const char *workspace, const char *what, long long amount, long long most,
                     long long window);

/* Exits if `record` must not be queued, as its channel's backlog or the disk is too full. */
void rate_limit_require_room(const char *workspace, const cJSON *record, bool with_files);
