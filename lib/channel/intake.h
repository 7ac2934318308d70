/*
 * What every receiver does with a message: check the sender, drop a duplicate, join its parts,
 * download its files, transcribe its speech, and commit it. A receiver asks for these steps with
 * the following fields of the record, which are removed before it is passed on:
 *
 *   fetch: [{name, size, voice: true, quoted: true, ...}]
 *       Files to download. `size` is what the platform claims, `voice` asks for a transcript,
 *       `quoted` marks a file of the quoted message, and other members are for the platform's
 *       downloader, which may run in a later process. All are optional. The record's `message` is
 *       the caption, or "".
 *   omitted: ["..."]  Sentences that tell the sender what could not be read.
 *   edited: TIME      This is the message as it was edited then. Its id is the original's.
 *   introduces: true  A forward from the same sender comes next.
 *   album: "ID"       Messages that share this id are joined into one.
 *   unfinished: true  The text is near the app's limit, so the next message may be the rest of it.
 *   seamless: true    The text was cut exactly at the limit, so no line break goes before the rest.
 */
#pragma once

#include "channel/download.h"
#include "store/record/record.h"

/* Ends a receiver's --help. */
#define INTAKE_USAGE                                                                               \
	"\n  -q, --queue  write to queue/incoming, not to stdout\n"                                    \
	"  --no-keep    keep no copy on disk\n"

#define INTAKE_FILE_LIMIT (100LL << 20) /* for a platform with no lower limit of its own */

/* Takes the channel's lock, and resumes the work that an earlier receiver left. */
void intake_open(const char *channel, downloader *download, long long file_limit);

enum intake {
	INTAKE_FAILED,  /* with errno: the disk refuses, or too much is held. Offer it again later. */
	INTAKE_IGNORED, /* the sender is not allowed, and must get no response at all */
	INTAKE_TAKEN,   /* now, or earlier if it is a duplicate */
};

/* The id must be the same each time that the platform delivers the message. May change `record`. */
enum intake intake_offer(cJSON *record);

/* Commits what was offered. Acknowledge nothing to the platform until this has succeeded. */
bool intake_sync(void);

/*
 * Calls `offer` on each item of a polled batch until one fails, and then syncs. *last is the last
 * item that may be acknowledged, or NULL. False, with errno, if some must be delivered again.
 */
bool intake_store_batch(const cJSON *batch, bool (*offer)(const cJSON *item), const cJSON **last);
