/*
 * A stage's input. With -q it holds the shared queues and sleeps on them. In a pipeline it commits
 * each line to a spool of its own. Either way it takes over what dead processes of its stage left.
 */
#pragma once

#include "base/text/buf.h"
#include "store/stage/item.h"

struct consumer {
	const char *stage;
	const char *lock;      /* the directory under queue/ that its one -q process holds */
	struct strings queues; /* by name */
	bool takes_prompts;    /* if stdin does not begin with a record, each line is a cli message */
	bool follows_queues;   /* in a pipeline, it takes what comes to `queues` after its start too */

	/* The consumer now owns the item, whose record is loaded. */
	void (*arrived)(struct item *item);
	void (*progress)(const cJSON *record); /* optional */
	void (*set_aside)(const char *reason); /* bad input has been put in queue/failed */
	void (*beginning)(void);               /* optional: called before the first record */
	void (*input_ended)(void);             /* optional: items may remain */
	void (*settings_changed)(void);        /* optional: only once an item has been held */
	void (*drained)(int status);           /* only HELD items remain, and none will come */
	bool (*may_sleep)(void);               /* optional: asked once it has no items; see sleep.h */
};

void inbox_open(const struct consumer *consumer); /* keeps the pointer */
void inbox_close(void);                           /* no more arrivals */
void inbox_set_status(int status);                /* what `drained` gets; ignored with -q */

/* Frees an item that cannot be handled with these settings. It arrives again when they change. */
void inbox_postpone(struct item *item);

/* Commits a record that the consumer made to its own input. False, with errno. */
bool inbox_add(const cJSON *record);
