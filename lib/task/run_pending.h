/* Whether a task has a run that is queued, running or held back. */
#pragma once

#include "task/task.h"

bool run_is_pending(const struct task *task); /* scans the queues once, until a reset */
void run_pending_reset(void);
