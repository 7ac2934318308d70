/*
 * A stage's input. With -q it holds the shared queues and sleeps on them. In a pipeline it takes
 * each line over into a spool of its own. Either way it inherits what dead predecessors left.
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

	/* The item is the consumer's. Its record is loaded. */
	void (*arrived)(struct item *item);
	void (*progress)(const cJSON *record); /* optional */
	void (*set_aside)(const char *reason); /* something that was no record is in queue/failed */
	void (*beginning)(void);               /* optional: before the first record of any origin */
	void (*input_ended)(void);             /* optional: items may remain */
	void (*drained)(int status);           /* no item remains, and none will come */
};

void inbox_open(const struct consumer *consumer); /* keeps the pointer */
void inbox_close(void);                           /* no more arrivals */
void inbox_blame(int status);                     /* for a pipeline to exit with, in the end */

/* Frees an item that the settings do not provide for. It arrives again when they change. */
void inbox_postpone(struct item *item);

/* A record of the consumer's own making, kept like any other. False, with errno. */
bool inbox_add(const cJSON *record);
