/* Shows in the sandbox all that a program needs to run, wherever a package manager put it. */
#pragma once

#include "sandbox.h"
#include "view.h"

/*
 * Adds the installations of the command, the provider's agent and their interpreters to the view,
 * which must already hold all that the agent can write. A version manager's shim is replaced by
 * the program itself. Returns NULL, or why the command cannot run here; caller frees.
 */
char *installation_show(struct sandbox *sandbox, struct view *view);

/* These show the links on the way too, and nothing that lies behind what the agent can write. */
void installation_show_path(struct view *view, const char *path);
void installation_show_program(struct view *view, const char *path); /* and the package around it */

void installation_show_package(struct view *view, const char *bin); /* a path without links */

void installation_hide(struct view *view, const char *path); /* if it is below what is shown */

/* From "#!/usr/bin/env -S A=b node --flag", node. NULL if it is no script. Caller frees. */
char *installation_interpreter(const char *program);
