/* The files that an agent can see and may send: those of its workspace, project and mounts. */
#pragma once

#define AGENT_FILE_MIB 100 /* the most that is sent */

/*
 * Opens a regular file by the path that the agent has for it. A relative one starts at `directory`,
 * or if that is NULL where the agent starts. No link is followed. -1 with errno, as from
 * beneath_open; EACCES if the file is hidden from the agent.
 */
int agent_file_open(const char *workspace, const char *directory, const char *path);
