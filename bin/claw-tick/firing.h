/* To fire a task: lock it, run its gate, commit its run, and only then record that it fired. */
#pragma once

#include "task/task.h"

#define AT_ONCE 0
#define AFTER_A_GATE (NEVER + 1) /* check again when any gate has ended */

/*
 * `on_end` is called after each firing, with when to check that task again. A run that was due
 * before `watching_since` is marked as late.
 */
void firing_open(void (*on_end)(const char *name, time_t again), time_t watching_since);

/* Fires the task if it is due. Returns when to check it again, which is NEVER if it was fired. */
time_t firing_check(const char *name);

char *firing_force(const char *name); /* whatever its time; NULL, or an error to free */
void firing_heartbeat(void); /* unless it is paused, outside its hours or has nothing to do */
size_t firings_running(void);
