/* The owner's variables, and lists of them for a child. */
#pragma once

#include "base/text/buf.h"

/* The owner's value, from models.env or else our own environment. Borrowed, or NULL. */
const char *environment_of_owner(const char *name);
const char *environment_path(void); /* where the agent's programs are sought, borrowed */

/* On a list of "NAME=value". A NULL value removes the name. */
void variables_set(struct strings *variables, const char *name, const char *value);
const char *variables_get(const struct strings *variables, const char *name);
void variables_set_path(struct strings *variables, const char *path);

/* Adds those of our own that `patterns` names: NAME or PREFIX_, separated by spaces. */
void variables_inherit(struct strings *variables, const char *patterns);
