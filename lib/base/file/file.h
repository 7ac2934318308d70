/* Whole files, made with mode 0600. A failure returns false, NULL or -1, and sets errno. */
#pragma once

#include "base/file/descriptor.h"
#include "base/file/path.h"
#include "base/text/json.h"

bool file_error_is_transient(int error); /* such as a full disk: the file is not at fault */

bool file_exists(const char *path);
bool path_is_directory(const char *path);
int file_open_regular(const char *path); /* for reading; EISDIR or EINVAL for any other kind */
bool file_read(const char *path, struct buf *content, size_t limit); /* regular files only */
char *file_text(const char *path);                                   /* trimmed; caller frees */
cJSON *file_json(const char *path);                                  /* caller frees */

enum durability {
	FILE_UNSYNCED, /* a power loss may undo the write */
	FILE_SYNCED,
};

/* Writes a new file, and the directories above it. It leaves nothing if it fails. */
bool file_create(const char *path, const char *bytes, size_t length, enum durability durability);

bool file_discard(const char *path); /* removes it after a failure: returns false, keeps errno */

/* Readers see the old content or the new, never a mixture. */
bool file_replace(const char *path, const char *text, enum durability durability);
bool file_replace_json(const char *path, const cJSON *value, enum durability durability);
