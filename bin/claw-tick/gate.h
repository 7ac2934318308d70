/* A gate is a shell command that decides whether a task's run is worth a model call. */
#pragma once

#include "task/task.h"

enum gate_result {
	GATE_PASSED,   /* `text` is its output */
	GATE_DECLINED, /* it exited with a status other than 0, so the run is skipped */
	GATE_FAILED,   /* it could not run, or not finish; `text` says why */
	GATE_STOPPED,  /* by gates_stop */
};

typedef void gate_fn(void *context, enum gate_result result, const char *text);

bool gate_exists(const struct task *task);
bool gate_has_room(const char *workspace);
void gate_start(const struct task *task, gate_fn *done, void *context); /* may be done at once */
void gates_stop(void);
