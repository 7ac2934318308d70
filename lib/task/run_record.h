/* A run is the record that a task sends to the agent. The caller frees what these return. */
#pragma once

#include "task/task.h"

#define RUN_ID "task-" /* starts the id of a scheduled run */

/* A message for the chat that made the task, or else for its workspace's. NULL if `text` is. */
cJSON *run_notice(const struct task *task, const char *text);
cJSON *owner_notice(const char *text); /* likewise, for the owner */

/* Whether this process lacks the settings that tell if the task's chat still has access. */
bool run_lacks_settings(const struct task *task);
char *run_pause_reason(const struct task *task); /* its workspace or its guest is gone; or NULL */

struct run_time {
	time_t due;       /* part of the run's id; 0 if someone asked for the run */
	time_t late_from; /* the first time that was missed, or 0 */
};

char *run_id(const struct task *task, time_t due);
cJSON *run_record(const struct task *task, struct run_time when, const char *prompt,
                  const char *gate_output);

/* Unattended work is what no person waits for: a run, or an injected prompt. */
bool is_unattended(const cJSON *record);
char *unattended_workspace(const cJSON *record); /* its task's or its own, or else main */

/*
 * Reads the task that the record is a run of. The task is left with no `fields` if there is none,
 * or if it was cancelled or changed since. Returns false if its file is broken.
 */
bool unattended_read_task(struct task *task, const cJSON *record);
