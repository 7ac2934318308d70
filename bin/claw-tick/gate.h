/* The shell command that decides whether a task's run is worth a model call. */
#pragma once

#include "task/task.h"

enum gate_verdict {
	GATE_OPEN,    /* `text` is its output */
	GATE_SHUT,    /* it exited with a status of its own choice */
	GATE_BROKEN,  /* it could not run, or not finish; `text` says why */
	GATE_STOPPED, /* by gates_stop */
};

typedef void gate_fn(void *context, enum gate_verdict verdict, const char *text);

bool gate_exists(const struct task *task);
bool gate_has_room(const char *workspace);
void gate_start(const struct task *task, gate_fn *decided, void *context); /* may call at once */
void gates_stop(void);
