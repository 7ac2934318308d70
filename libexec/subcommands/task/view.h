/* A view is a task as `claw task` shows it. The caller frees what these return. */
#pragma once

#include "task/task.h"

/* Its fields, with `name`, `state` (active, paused, fired or off) and `next`. */
cJSON *view_of(const struct task *task, bool hide_host_gate);

char *view_sentence(const cJSON *view); /* its name and next run */
char *view_row(const cJSON *view);
char *view_in_full(const cJSON *view);
cJSON *view_for_chat(const cJSON *views); /* {message, buttons} */
