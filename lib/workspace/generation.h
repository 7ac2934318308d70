/*
 * Only the runner that last started an agent in a workspace knows its latest turns. So whoever
 * takes over, holding the workspace's lock, writes a new generation id to state/signatures/NAME. A
 * runner that sees the id change ends its own, older agents there.
 */
#pragma once

#include <stdbool.h>

void generation_advance(const char *workspace);
char *generation_current(const char *workspace); /* or NULL; caller frees */
void generation_watch(void (*advanced)(void));   /* in any workspace; a second call does nothing */

/* Returns a descriptor, or -1, to keep open for as long as our agent lives. */
int generation_hold(const char *workspace);

/* Waits until nobody holds such a descriptor. False after 10 seconds. */
bool generation_await_older(const char *workspace);
