/* The verbs of `claw task`. Each prints its result, and exits on a mistake. */
#pragma once

#include "task/task.h"

/* From now on only this workspace's tasks exist, and nothing can be made to run on the host. */
void tasks_confine(const char *workspace);

/* `changes` are fields of the file, where a null removes one. The name may be NULL. */
void tasks_add(const char *name, cJSON *changes, bool json);
void tasks_edit(const char *name, cJSON *changes, bool json);

void tasks_pause(const char *name, bool paused, bool json);
void tasks_cancel(const char *name);
_Noreturn void tasks_run(const char *name);

void tasks_show(const char *name, bool json);
cJSON *tasks_list(void);            /* views, by name; caller frees */
cJSON *tasks_log(const char *name); /* caller frees */
