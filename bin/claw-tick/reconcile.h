/* Corrects a task's `fired` if the clock was set back, or if its times were edited by hand. */
#pragma once

#include "task/task.h"

void reconcile(struct task *task);
