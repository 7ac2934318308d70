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

void installation_show_path(struct view *view, const char *path); /* with the links to it */
