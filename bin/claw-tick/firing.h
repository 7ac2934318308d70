/* From a due task to a committed record: lock, gate, commit, and only then note that it fired. */
#pragma once

#include "task/task.h"

#define AFTER_A_GATE (NEVER + 1) /* look again when one has ended */

/* `ended` says when to look at that task again. Runs due before `watching_since` are late. */
void firing_open(void (*ended)(const char *name, time_t again), time_t watching_since);

/* Fires the task if it is due. When to look at it again: NEVER, too, while it is being fired. */
time_t firing_consider(const char *name);

/* Fires it now, whatever its time. NULL, or why not; caller frees. */
char *firing_force(const char *name);

/* Fires the heartbeat now, unless it is paused, outside its hours or has nothing to do. */
void firing_beat(void);

size_t firings_under_way(void);
