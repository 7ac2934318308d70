/*
 * A job is a command that is an executable. It runs beside any turn. Later messages to its
 * workspace wait for it, as "hello" must wait for "/new", but only for a limited time.
 */
#pragma once

#include "access/access.h"
#include "store/stage/item.h"

void command_job_start(struct item *claimed, const struct grant *grant);

bool command_jobs_block(const char *workspace, const struct item *item); /* it must wait for one */
size_t command_jobs_end_shells(const char *workspace);                   /* returns how many */
size_t command_jobs_end_side_questions(const cJSON *command);            /* likewise, in its chat */
bool command_jobs_running(void);
bool command_jobs_own_running(void); /* one from the owner's commands/, for some seconds now */
void command_jobs_close(void);       /* ends those that run, and fails those that wait */
