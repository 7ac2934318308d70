/*
 * A workspace is two directories. The agent may write workspaces/NAME, so nothing there is trusted.
 * What the host relies on is in state/workspaces/NAME. The caller frees what these return.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

#include <sys/stat.h>

char *workspace_directory(const char *name);
char *workspace_state(const char *name, const char *file);

bool workspace_exists(const char *name); /* main always does */

/* Creates it from the templates if it is new, and is cheap otherwise. False, with errno. */
bool workspace_make(const char *name);

/* Whether someone other than an owner can write to it, or once could. Every group's is shared. */
bool workspace_is_shared(const char *name);

bool sandbox_enabled(void);    /* sandbox.runtime is other than none */
bool sandbox_has_mounts(void); /* the runtime can show a directory at another's path */

#define RUNTIME_CHOICE_FILE "state/runtime"   /* in claw's home: the runtime that auto has taken */
#define SRT_DIRECTORY "srt/node_modules/.bin" /* likewise: where install-srt puts that one */

/* In claw's home: why the runtime failed at the last start, if it did. */
#define SANDBOX_PROBLEM_FILE "state/sandbox-problem"

/* beneath_open in the workspace. The second alerts the owner unless the file is just missing. */
int workspace_open(const char *name, const char *relative, int flags);
int workspace_open_or_alert(const char *name, const char *relative, int flags);

/* alert.c: logs a warning and sends it to the owner, who gets the same words once a day at most. */
void workspace_alert(const char *name, const char *template, ...) PRINTF(2);

/* catalog.c */
void workspace_list(struct strings *names);         /* main first, even before it is made */
void workspace_require(const char *name);           /* exits unless it exists */
char *workspace_refuse_name(const char *name);      /* why no new one may have it, or NULL */
char *workspace_add(const char *name, bool shared); /* unless it exists; returns NULL, or why not */

/* memory.c */
/* The start of a file, trimmed, or "". The owner is told if it is not UTF-8. Caller frees. */
char *workspace_text(const char *name, const char *file, size_t limit, struct stat *status);
char *workspace_memory(const char *name); /* SOUL.md and MEMORY.md, capped; "" with neither */

/* history.c */
void workspace_add_history(const char *name, const char *who, const char *text);

/* route.c. A route is a record with an empty message, which serves as an address. */
cJSON *workspace_route(const char *name); /* to its chat, or else the owner, or else cli */
cJSON *workspace_turn(const char *name);  /* the record whose turn is running, or NULL */

/*
 * For an agent's request: to the running turn's chat, if that is of the agent's conversation; or to
 * its own topic; or as above. The runner gives each driver the record_address of its first turn.
 */
#define CONVERSATION_VARIABLE "CLAW_CONVERSATION"
cJSON *workspace_route_now(const char *name);

/*
 * The workspace whose sandbox asked for this program to be run (borrowed), or NULL if none did.
 * Exits if that workspace's guest has lost access.
 */
const char *workspace_of_request(void);
