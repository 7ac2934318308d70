/*
 * state/tasks/NAME holds a task's log, and these numbers, each in a file:
 *
 *   fired      the time up to which its runs have been queued or skipped
 *   rewinds    how often `fired` was moved back
 *   schedule   a hash of its times
 *   complaint  a hash of the error that was last reported
 */
#pragma once

#include "task/task.h"

#define FAILED_TURNS "failures" /* these two count failures in a row */
#define FAILED_GATES "gate-failures"

long long run_history_get(const char *name, const char *key);             /* or 0 */
bool run_history_set(const char *name, const char *key, long long value); /* false, with errno */

/* Moves `fired` back. The times after it may run again, under new ids. */
void run_history_rewind(const char *name, time_t fired);

int run_history_lock(const char *name); /* -1 if another process is firing it; caller closes */
void run_history_remove(const char *name);
void run_history_sweep(void); /* removes that of tasks whose files were deleted by hand */

/* `outcome` is one word. `detail` may be NULL. Whoever runs in the task's workspace may read it. */
void run_history_log(const struct task *task, const char *outcome, const char *detail);

/* Its entries, oldest first; with no name, those of every task. Caller frees. */
cJSON *run_history_read_log(const char *name);

/* Three failures in a row pause a task. Each returns a notice of a pause, or NULL; caller frees. */
char *task_pause(const struct task *task, const char *reason);
char *task_count_failure(const struct task *task, const char *counter, const char *why);

bool task_remove(const char *name);        /* with its history; false, with errno */
void task_finish(const struct task *task); /* removes a one-off task that has had its run */
