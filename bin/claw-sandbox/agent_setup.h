/*
 * The owner's instructions, skills, commands and sub-agents, as a manifest's `setup` lines name
 * them. They are shown read-only where they lie, and the private home gets links to them.
 */
#pragma once

#include "sandbox.h"
#include "view.h"

void agent_setup_lend(const struct sandbox *sandbox, struct view *view);

/* Shows any other place likewise: with what it links to, without credentials. NULL is none. */
void agent_setup_show(struct view *view, const char *path);

/* Shows the files that `parent_instructions` names, in each directory above a project. */
void agent_setup_show_parents(const struct sandbox *sandbox, struct view *view);

/* Adds the real paths of every agent's set-up, and of all that it links to or imports. */
void agent_setup_list(struct strings *places);
