/*
 * The variables that `claw start` kept from its shell, so that a later start has them too. Each is
 * a file in state/environment, which holds its value.
 */
#pragma once

#include "base/text/buf.h"

/*
 * Sets each that our environment lacks, and adds to PATH the kept directories that it lacks.
 * home_open calls it.
 */
void environment_restore(void);
bool environment_was_restored(const char *name);

void environment_list(struct strings *names);
char *environment_kept(const char *name); /* or NULL; caller frees */

/* A NULL value forgets it. False, with errno. */
bool environment_keep(const char *name, const char *value);
