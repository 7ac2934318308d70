/* The verbs of `claw task`. Each prints its result, and exits on an error. */
#pragma once

#include "task/task.h"

/* For an agent's request: hides other workspaces' tasks, and allows no gate on the host. */
void manage_confine(const char *workspace);

/* `changes` are fields of the file, where a null removes one. The name may be NULL. */
void manage_add(const char *name, cJSON *changes, bool json);
void manage_edit(const char *name, cJSON *changes, bool json);

void manage_pause(const char *name, bool paused, bool json);
void manage_cancel(const char *name);
_Noreturn void manage_run(const char *name);

void manage_show(const char *name, bool json);
cJSON *manage_list(void);            /* views, by name; caller frees */
cJSON *manage_log(const char *name); /* caller frees */
