/* Unattended work is what no person waits for: a run of a task, or an injected prompt. */
#pragma once

#include "task/task.h"

bool is_unattended(const cJSON *record);

/*
 * Reads the task that the record is a run of. The task is left with no `fields` if there is none,
 * or if it was cancelled or changed since. Returns false if its file is broken.
 */
bool unattended_read_task(struct task *task, const cJSON *record);

char *unattended_workspace(const cJSON *record); /* its task's, or else main; caller frees */
