/*
 * A supervised stage with nothing to do can sleep: it passes its descriptors to the supervisor, and
 * exits. When an event or its alarm makes one readable, the supervisor starts it again and passes
 * them back. Its lock stays held throughout, and it reads the events that came meanwhile.
 */
#pragma once

#include <stdbool.h>

/* stage_start calls this first, if there is a supervisor. */
void sleep_resume(void);
bool sleep_was_resumed(void);

int sleep_lock_open(const char *path); /* lock_open, for the one lock that it keeps in its sleep */

/* It sleeps once its loop is idle, unless `may_sleep` finds something that it would forget. */
void sleep_when_idle(bool (*may_sleep)(void));
