/*
 * Whoever starts an agent in a workspace signs for it in state/signatures, holding the workspace's
 * lock. A warm agent under an older signature has missed a turn, and its runner ends it.
 */
#pragma once

#include <stdbool.h>

void generation_advance(const char *workspace);
char *generation_current(const char *workspace); /* or NULL; caller frees */
void generation_watch(void (*signed_for)(void));  /* of any workspace; a second call does nothing */

int generation_hold(const char *workspace); /* a descriptor to hold while the agent lives, or -1 */
bool generation_await_older(const char *workspace); /* for the others to end; false if one does not */
