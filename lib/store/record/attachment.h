/*
 * The files that travel with a record. Each has a directory of its own under queue/files, and an
 * entry in `files`: {path, name, type, size}, with `width` and `height` for a PNG or JPEG.
 */
#pragma once

#include "base/text/json.h"

/*
 * These return an entry for a synced copy, which the caller frees; or NULL with errno, EFBIG past
 * `limit` bytes, and leave nothing. Any `name` will do, even NULL: it is made safe.
 */
cJSON *attachment_from_bytes(const char *bytes, size_t length, const char *name);
cJSON *attachment_from_fd(int fd, const char *name, long long limit); /* reads to its end */
cJSON *attachment_from_path(const char *path, long long limit);       /* regular files only */

/* The same in two steps, for a caller that writes the bytes itself. */
int attachment_begin(const char *name, char **path); /* or -1; caller closes, and frees *path */
cJSON *attachment_finish(int fd, const char *path);
void attachment_remove_if_abandoned(const char *directory); /* its writer died between the steps */

cJSON *attachment_describe(const char *path); /* an entry for a file, with no copy; or NULL */

/* Anyone may have written a record, so these accept only a path like queue/files/DIR/NAME. */
bool attachment_is_staged(const char *path);
void attachment_remove(const char *path);
void attachments_remove(const cJSON *record);

/* Corrects the paths of a record that was stored while the home was somewhere else. */
void attachments_relocate(cJSON *record);
