/* The records that a task gives rise to. The caller frees what these return. */
#pragma once

#include "task/task.h"

#define RUN_ID "task-"

/* A message for the chat that made the task, or else for its workspace's. NULL if `text` is. */
cJSON *run_notice(const struct task *task, const char *text);
cJSON *owner_notice(const char *text); /* likewise, for the owner */

/* Whether it must wait for a process whose settings know the chat that made it. */
bool run_lacks_settings(const struct task *task);
/* NULL, or why it must be paused: its workspace or its guest has gone. Caller frees. */
char *run_pause_reason(const struct task *task);

struct occasion {
	time_t due;       /* which names the run; 0 for one that was asked for */
	time_t late_from; /* the first time that was missed, or 0 */
};

char *run_id(const struct task *task, time_t due);
cJSON *run_record(const struct task *task, struct occasion occasion, const char *prompt,
                  const char *gate_output);

/* Whether a run of it is queued, under way or held back, as of the last run_look_again. */
bool run_is_pending(const struct task *task);
void run_look_again(void);
