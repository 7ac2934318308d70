/* An environment for a child, as a list of "NAME=value". */
#pragma once

#include "base/text/buf.h"

void variables_set(struct strings *variables, const char *name,
                   const char *value); /* NULL unsets */
const char *variables_get(const struct strings *variables, const char *name);

/* Sets PATH, with the directory of the sandbox's own `claw` in front. */
void variables_set_path(struct strings *variables, const char *path);

/* Copies those of our own that `patterns` names: NAME or PREFIX_, separated by spaces. */
void variables_inherit(struct strings *variables, const char *patterns);
