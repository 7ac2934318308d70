/*
 * A queue is a directory of tmp/, new/ and cur/, with one record to a file. claw-queue(5) has the
 * states and the crash argument. Failure is false or NULL, with errno. The caller frees each path.
 */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

char *queue_path(const char *name);        /* of "incoming", "outgoing/telegram", ... */
char *queue_outgoing(const cJSON *record); /* the name of its channel's queue */
bool queue_make(const char *queue);        /* and sweeps up what dead writers left */

/* Writes and syncs a record, and only then gives it its name. The caller syncs the directory. */
bool queue_write(const char *queue, const char *path, const cJSON *record);

char *queue_add(const char *queue, const cJSON *record); /* into new/; queue_sync commits it */
bool queue_sync(const char *queue);
char *queue_commit(const char *queue, const cJSON *record); /* both, or neither */
bool queue_put(const char *name, const cJSON *record);      /* likewise, by the queue's name */

/* For a stage that takes over what is there: it dies rather than leave some behind unseen. */
void queue_list(const char *directory, struct strings *names);

/* NULL with *error if the file is no record; with no *error if it has gone or could not be read. */
cJSON *queue_read(const char *path, char **error);

/* Renames a file into `directory`, under its own name if that is free. */
char *queue_move(const char *path, const char *directory);
