/*
 * A stage's output. With -q a record is committed to the next stage's queue. In a pipeline it is
 * committed to our spool and then printed, and stays there until the next claw program takes it.
 */
#pragma once

#include "base/process/loop.h"
#include "store/record/record.h"

enum bound {
	BOUND_FOR_AGENT, /* queue/incoming */
	BOUND_FOR_CHAT,  /* queue/outgoing/CHANNEL */
};

/* SIGTERM is raised when the reader of stdout goes away. */
void outbox_open(const char *stage, enum bound bound);
void outbox_reoffer(void); /* passes on the offers that dead processes of this stage left */

/*
 * Nothing may be acknowledged upstream until outbox_sync has succeeded. A record must have an id.
 * Failure is false, with errno.
 */
bool outbox_add(const cJSON *record);
bool outbox_sync(void);

/* Adds and syncs, in order, retrying until it works. It owns `record`. `done` may run at once. */
void outbox_commit(cJSON *record, callback *done, void *context);

/* A progress record: never synced, and replaced by the next one about the same message. */
void outbox_put_progress(const cJSON *progress);
void outbox_drop_progress(const cJSON *about); /* the one about this message, if still queued */

void outbox_close(int status); /* ends the loop once all is committed and printed */
