/* How an item ends: its outcome is committed, and only then is it let go. */
#pragma once

#include "access/access.h"
#include "base/process/loop.h"
#include "store/stage/item.h"

struct then {
	callback *done;
	void *context;
};

struct grant settle_grant(const cJSON *record); /* by its route, or for a task by its file */

/* Claims an item that waits for no turn, however long the disk refuses, and then calls `act`. */
void settle_claim(struct item *item, const struct grant *grant,
                  void (*act)(struct item *item, const struct grant *grant));

/* Each of these frees the claimed item, and takes over the JSON that it is given. */
void settle_with(struct item *item, cJSON *outcome, struct then then);
void settle_saying(struct item *item, const char *template, ...) PRINTF(2);
void settle_silently(struct item *item);

/* For an unclaimed item whose grant is undecided. It stays on disk until the settings are back. */
void settle_later(struct item *item, const struct grant *grant);

/* For a claimed item whose sender is refused. It is kept in failed/, and the owner is told. */
void settle_refused(struct item *item, const struct grant *grant);

/* Quotes the message after `why`, and keeps it for /retry. `button` may be NULL. */
void settle_failed(struct item *item, const char *cause, const char *why, cJSON *button,
                   struct then then);

/* Queues `record` in the item's place. False if the disk refused, which has been said instead. */
bool settle_as(struct item *item, cJSON *record);

void settle_also(cJSON *record, const char *id); /* its outcome will do for that message too */
void settle_tell(cJSON *reply);                  /* one that settles nothing; NULL is ignored */
