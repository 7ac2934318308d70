/* An item is a record that has arrived at a stage, until the stage has finished with it. */
#pragma once

#include "store/record/record.h"

#include <sys/queue.h>

enum held {
	NOT_HELD,
	HELD,             /* it may wait for hours, so a stage that has nothing else to do exits */
	HELD_AND_AWAITED, /* the stage stays for it */
};

struct item {
	const char *stage;
	unsigned long order; /* of arrival */
	char *path;          /* NULL if it is only in memory */
	char *id;            /* NULL if an earlier item has the same id */
	cJSON *record;       /* NULL after item_unload, until it is loaded or claimed */
	bool claimed;        /* it is in cur/; on arrival, a process died while it had it */
	enum held held;
	STAILQ_ENTRY(item) link; /* for the consumer's own lists */
};

STAILQ_HEAD(items, item);

void item_unload(struct item *item); /* frees the record, so that a long queue costs little */
bool item_load(struct item *item);   /* false if its file cannot be read */

enum claim {
	CLAIM_OURS,
	CLAIM_GONE,  /* a duplicate, or the file has gone or is set aside; the item is freed */
	CLAIM_LATER, /* a disk error, which is logged: try again */
};

/* Loads its record if need be, and moves it to cur/. `durable` syncs the move. */
enum claim item_claim(struct item *item, bool durable);

/* Moves it back to its place in new/, if the disk allows. Either way it can be claimed again. */
void item_unclaim(struct item *item);

bool item_save(struct item *item); /* commits a change to the record */
/* For a waiting item. If it was claimed before, a new file would be dropped as a duplicate. */
bool item_may_be_saved(const struct item *item);

/* Saves and unclaims it, so that it counts as never begun. If this fails, it is still claimed. */
bool item_put_back(struct item *item);

void item_set_held(struct item *item, enum held held);

/* Removes its file, retrying until that works, and then frees the item. */
void item_finish(struct item *item, bool durable);

/* For many items, with one sync of each directory. The arrays end in NULL. */
struct item **items_array(void); /* an empty one with room for every item; caller frees */
bool items_save(struct item **items);
void items_finish(struct item **items); /* durably */
