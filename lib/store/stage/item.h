/* One record in a consumer's hands, from its arrival to its end. */
#pragma once

#include "store/record/record.h"

#include <sys/queue.h>

struct item {
	const char *stage;
	unsigned long order;     /* of arrival */
	char *path;              /* NULL if it is only in memory */
	char *id;                /* NULL if an earlier item has it */
	cJSON *record;           /* NULL while it rests on disk */
	bool claimed;            /* it is in cur/: on arrival, that means a predecessor died with it */
	STAILQ_ENTRY(item) link; /* for the consumer's own lists */
};

STAILQ_HEAD(items, item);

struct item *item_new(const char *stage, const char *path, cJSON *record); /* takes `record` */
bool item_known(const char *path);
size_t items_alive(void);

/* `set_aside` gets a file that can never be claimed. It is false, with errno, to be tried later. */
void items_open(void (*none_left)(void), bool (*set_aside)(const char *path, const char *error));

void item_rest(struct item *item); /* frees the record, so that a long queue costs little */

enum claim {
	CLAIM_OURS,
	CLAIM_VOID,  /* a duplicate, or the file has gone or is set aside; the item is freed */
	CLAIM_LATER, /* the disk refused, which is logged */
};

/* Reads it afresh and moves it to cur/. If `durable`, no power loss undoes that. */
enum claim item_claim(struct item *item, bool durable);

/* Moves it back to its place in new/, if the disk allows. Either way it can be claimed again. */
void item_unclaim(struct item *item);

void item_forget(struct item *item); /* frees the item, and leaves its file */

bool item_save(struct item *item); /* commits a change to the record */

/* Frees the item. If the disk refuses to remove the file, that is tried until it works. */
void item_finish(struct item *item, bool durable);
