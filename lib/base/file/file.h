/* Files that survive a crash. Failure is false or NULL, with errno. What is made is private. */
#pragma once

#include "base/file/descriptor.h"
#include "base/file/path.h"
#include "base/text/json.h"

bool file_error_may_pass(int error); /* the disk or the system is at fault, and not the file */

bool file_exists(const char *path);
bool file_read(const char *path, struct buf *content, size_t limit); /* regular files only */
char *file_text(const char *path);                                   /* trimmed; caller frees */
cJSON *file_json(const char *path);                                  /* caller frees */

enum durability {
	FILE_FLEETING, /* may be lost with the power */
	FILE_SYNCED,
};

/* Writes a new file, and the directories above it. It leaves nothing if it fails. */
bool file_create(const char *path, const char *bytes, size_t length, enum durability durability);

bool file_discard(const char *path); /* undoes a step that failed: false, and keeps errno */

/* Readers see the old content or the new, never a mixture. */
bool file_replace(const char *path, const char *text, enum durability durability);
