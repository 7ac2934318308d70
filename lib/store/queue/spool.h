/*
 * A spool is a queue that one process of a pipeline holds locked: queue/spool/KIND.UNIQUE. Once the
 * lock is gone, what is in it belongs to the next process of that kind.
 */
#pragma once

#include "store/record/record.h"

/* Ours until we exit, and then removed if it is empty. NULL, with errno. Caller frees. */
char *spool_create(const char *kind);

/*
 * Calls `empty` on each dead spool of this kind, oldest first, and removes it. One whose process
 * is alive now, as a predecessor may be for a moment, gets the same if we outlive it.
 */
void spool_adopt(const char *kind, void (*empty)(const char *spool));

/* Where a producer keeps the record that it printed with this id. Caller frees. */
char *spool_offer_path(const char *spool, const char *id);

/* Where that record is now, in any producer's spool or in queue/skipped, or NULL. Caller frees. */
char *spool_find_offer(const char *id);

/*
 * Commits a record that came down a pipe to `queue`, and then removes its producer's copy, and that
 * of each message that it answers. Returns its path, or NULL with errno. Caller frees.
 */
char *spool_take_offer(const char *queue, cJSON *record);

/* Notes, and tells, that no filter stood between a producer and its reader. */
bool spool_mark_direct(const char *spool);
bool spool_is_direct(const char *spool);

#define SPOOL_OFFERS "-out" /* ends the kind of a producer's spool */
