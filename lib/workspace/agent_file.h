/* The files that an agent can see and may send: those of its workspace, project and mounts. */
#pragma once

#include "base/text/json.h"

#define AGENT_FILE_MIB 100 /* the most that is sent */
#define AGENT_FILES_MAX 20 /* in one message */

/*
 * Opens a regular file by the path that the agent has for it. A relative one starts at `directory`,
 * or if that is NULL where the agent starts. No link is followed. -1 with errno, as from
 * beneath_open; EACCES if the file is hidden from the agent.
 */
int agent_file_open(const char *workspace, const char *directory, const char *path);

/*
 * Copies such a file into the queue, within the limits, and adds it to the record's `files`. With
 * no `workspace`, the owner is asking, and any file will do. Returns NULL, or an error to free.
 */
char *agent_file_attach(cJSON *record, const char *workspace, const char *directory,
                        const char *path);
