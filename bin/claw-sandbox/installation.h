/* Finding all that a program needs in order to run, wherever a package manager put it. */
#pragma once

#include "sandbox.h"
#include "view.h"

/*
 * Adds the installations of the command, the provider's agent and their interpreters to the view,
 * which must already hold all that the agent can write. A version manager's shim gives way to the
 * program itself. Returns NULL, or why the command cannot run here; caller frees.
 */
char *installation_reveal(struct sandbox *sandbox, struct view *view);

void installation_reveal_path(struct view *view, const char *path); /* with the links to it */
