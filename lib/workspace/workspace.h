/*
 * The agent may write workspaces/NAME, so nothing there is trusted. What the host relies on is in
 * state/workspaces/NAME, out of its reach. The caller frees what these return.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

char *workspace_directory(const char *name);
char *workspace_state(const char *name, const char *file);

bool workspace_exists(const char *name); /* main always does */

/* With the templates, if it is new; cheap if it is not. False, with errno. */
bool workspace_make(const char *name);

/* Someone other than an owner can write to it, or once could. Every group's is shared. */
bool workspace_is_shared(const char *name);

bool sandbox_enabled(void); /* sandbox.runtime is other than none */

cJSON *workspace_turn(const char *name); /* the record whose turn is running, or NULL */
/* A record with an empty message, addressed to its chat; else to the owner; else to cli. */
cJSON *workspace_route(const char *name);

/* Likewise, but while a turn runs it is addressed to the chat of that turn. */
cJSON *workspace_route_now(const char *name);

/* The one whose sandbox sent this request, borrowed; or NULL. Exits if its guest was revoked. */
const char *workspace_of_request(void);

/*
 * open(2) beneath the workspace, for regular files only, following no symbolic link. O_CREAT makes
 * the directories too. -1, with errno: EXDEV for a path that leads out, ELOOP for a link.
 */
int workspace_open(const char *name, const char *relative, int flags);

/* Likewise, and the owner is told if the file is there but cannot be opened. */
int workspace_open_or_alert(const char *name, const char *relative, int flags);

/* Logs a warning and sends it to the owner, who gets the same words at most once a day. */
void workspace_alert(const char *name, const char *template, ...) PRINTF(2);

char *workspace_memory(const char *name); /* SOUL.md and MEMORY.md, capped; "" with neither */

/* Adds to history.txt. The owner is told of a failure. */
void workspace_add_history(const char *name, const char *who, const char *text);

void workspace_list(struct strings *names); /* main first, even before it is made */
void workspace_require(const char *name);   /* exits unless there is one of that name */

/* Makes it if need be, and makes it shared if asked. Returns NULL, or why not; caller frees. */
char *workspace_add(const char *name, bool shared);
