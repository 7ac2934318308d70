/*
 * What every receiver does with a message: check the sender, know a repeat, join its parts, fetch
 * its files, transcribe its speech, and commit. To ask for that, a receiver sets these fields,
 * which go no further:
 *
 *   fetch: [{name, size, voice: true, ...}]
 *       Files still to fetch. `size` is what the platform claims, `voice` asks for a transcript,
 *       and the rest is for the receiver's hook. It is stored, so the hook may meet it in a later
 *       process. All are optional. `message` is the caption, or "".
 *   album: "ID"       One of several messages that share this id, and are one turn.
 *   unfinished: true  So near the app's limit that the sender's next message may be the rest.
 *   seamless: true    With that: cut at the very limit, so the rest follows with no line break.
 */
#pragma once

#include "channel/download.h"
#include "store/record/record.h"

struct receiver {
	const char *channel;
	void (*fetch)(struct download *download); /* only from the loop, and for an admitted sender */
	long long file_limit;                     /* in bytes; 0 for the usual 100 MiB */
};

/* Takes the channel's lock, and goes on with what a dead receiver left. Keeps the pointer. */
void intake_open(const struct receiver *receiver);

enum intake {
	INTAKE_FAILED,  /* with errno: the disk refuses, or too much is held. Offer it again later. */
	INTAKE_IGNORED, /* give no sign of life */
	INTAKE_TAKEN,   /* now or before */
};

/* The id must be the same each time that the platform delivers the message. May change `record`. */
enum intake intake_offer(cJSON *record);

/* Only once this has succeeded may what was offered be acknowledged. */
bool intake_sync(void);

/*
 * Offers the items of a polled batch until one fails, and syncs. *last is the last one that may be
 * acknowledged, or NULL. False, with errno, if any must come again.
 */
bool intake_store(const cJSON *batch, bool (*offer)(const cJSON *item), const cJSON **last);
