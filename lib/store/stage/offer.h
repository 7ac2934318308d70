/* The records that a producer has printed and nobody has taken yet. Private to the outbox. */
#pragma once

#include "store/record/record.h"

/*
 * `print` is NULL with -q, where old offers go to `next_queue` (caller frees) instead. An old offer
 * stays on offer after it is printed, if `awaits_taker` says so.
 */
void offers_open(const char *stage, void (*print)(const char *line),
                 bool (*awaits_taker)(const cJSON *record),
                 char *(*next_queue)(const cJSON *record));

const char *offer_keep(const cJSON *record); /* the spool to sync, borrowed; or NULL with errno */
void offers_renew(void);                     /* those of dead predecessors, oldest first */
