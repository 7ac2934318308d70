/*
 * A spool is a queue that one process of a pipeline holds locked: queue/spool/KIND.UNIQUE. Once the
 * lock is gone, what is in it belongs to the next process of that kind.
 */
#pragma once

#include "store/record/record.h"

/* Ours until we exit, and then removed if it is empty. NULL, with errno. Caller frees. */
char *spool_create(const char *kind);

/*
 * Calls `drain` on each spool of this kind whose process has died, oldest first, and removes it.
 * A spool whose process still runs gets the same treatment if that process dies before we do.
 */
void spool_adopt(const char *kind, void (*drain)(const char *spool));

/* An offer is a producer's copy of a record that it has printed. This is its path. Caller frees. */
char *spool_offer_path(const char *spool, const char *id);

/* Its path in another producer's spool or in queue/skipped, or NULL. Caller frees. */
char *spool_find_offer(const char *id);

/*
 * A new path in `queue` for the record of an offer, which may be NULL. It sorts by when the offer
 * was made, so before its producer's later ones, even if those take another way. Caller frees.
 */
char *spool_path_in(const char *queue, const char *offer);

/*
 * Commits a record that came down a pipe to `queue`, and then removes its producer's copy, and that
 * of each message that it answers. Returns its path, or NULL with errno. Caller frees.
 */
char *spool_take_offer(const char *queue, cJSON *record);

/* A direct spool is one whose producer had no filter between it and its reader. */
bool spool_mark_direct(const char *spool);
bool spool_is_direct(const char *spool);

#define SPOOL_OFFERS "-out" /* ends the kind of a producer's spool */
