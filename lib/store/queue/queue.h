/*
 * A queue is a directory of tmp/, new/ and cur/, with one record to a file. claw-queue(5) has the
 * states and the crash argument. Failure is false or NULL, with errno. The caller frees each path.
 */
#pragma once

#include "base/text/buf.h"
#include "store/record/record.h"

char *queue_path(const char *name);        /* from a name such as "outgoing/telegram" */
char *queue_outgoing(const cJSON *record); /* the name of its channel's queue */
bool queue_make(const char *queue);        /* also removes day-old files from its tmp/ */

/* Writes a record in tmp/, syncs it and renames it to `path`. The caller syncs the directory. */
bool queue_write(const char *queue, const char *path, const cJSON *record);

char *queue_new_path(const char *queue);                 /* in new/, after all that is there */
char *queue_add(const char *queue, const cJSON *record); /* into new/; queue_sync commits it */
bool queue_sync(const char *queue);
char *queue_commit(const char *queue, const cJSON *record); /* adds and syncs, or does neither */
bool queue_put(const char *name, const cJSON *record);      /* likewise, by the queue's name */
bool queue_commit_as(const char *queue, const char *path, const cJSON *record); /* or as `path` */

/* Adds the paths in QUEUE/STATE, oldest first. It dies on an error, so that no record is missed. */
void queue_list(const char *queue, const char *state, struct strings *paths);

/* NULL with *error if the file is not a record, or without if it has gone or may be read later. */
cJSON *queue_read(const char *path, char **error);

/* Renames a file into `directory`, under its own name if that is free. */
char *queue_move(const char *path, const char *directory);

/* A progress record is never synced, and replaces the last one about the same message. */
void queue_put_progress(const char *queue, const cJSON *progress);
void queue_drop_progress(const char *queue, const char *about); /* that message's id */
