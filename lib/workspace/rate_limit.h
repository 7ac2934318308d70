/* What a sandbox may use of the host. */
#pragma once

#include "store/record/record.h"

/*
 * Spends from an allowance that outlasts the process. False if that would make more than `most` in
 * this window of time, or cannot be counted.
 */
bool rate_limit_take(const char *workspace, const char *what, long long amount, long long most,
                     long long window);

/* Exits unless `record` may be queued: however long a channel is down, no more piles up. */
void rate_limit_require_room(const char *workspace, const cJSON *record, bool with_files);
