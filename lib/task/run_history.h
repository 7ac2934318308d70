/*
 * What is known of a task's runs, in state/tasks/NAME: `fired`, the time through which it has been
 * dealt with; `rewinds`, how often that was moved back; `schedule`, a hash of its times;
 * `complaint`, what was last reported; two tallies of failures in a row; and its log.
 */
#pragma once

#include "task/task.h"

#define FAILED_TURNS "failures"
#define FAILED_GATES "gate-failures"

long long runs_recall(const char *name, const char *fact);           /* or 0 */
bool runs_note(const char *name, const char *fact, long long value); /* false, with errno */

/* Moves `fired` back. The times after it may run again, under new ids. */
void runs_rewind(const char *name, time_t fired);

/* If the task's clock was set back, or its times were edited by hand, it goes on from there. */
void runs_follow_changes(struct task *task);

int runs_lock(const char *name); /* -1 if another is firing it; caller closes */
void runs_forget(const char *name);
bool runs_remove_task(const char *name); /* and forgets it; false, with errno */
void runs_sweep(void);                   /* forgets the tasks whose files were removed by hand */

/* `outcome` is one word. `detail` may be NULL. Whoever runs in the task's workspace may read it. */
void runs_log(const struct task *task, const char *outcome, const char *detail);

/* Its entries, oldest first; with no name, those of every task. Caller frees. */
cJSON *runs_read_log(const char *name);

/* If they pause the task, these return what to say of it. Caller frees. */
char *runs_pause(const struct task *task, const char *reason);
char *runs_failed(const struct task *task, const char *tally, const char *why);

void runs_finish(const struct task *task); /* removes a one-off task that has had its run */
