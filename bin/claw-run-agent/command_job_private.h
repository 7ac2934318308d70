/* What command_job.c, which decides when a command runs, shares with command_process.c. */
#pragma once

#include "base/process/child.h"
#include "outcome.h"
#include "store/record/chat_command.h"

struct job {
	struct item *item;
	struct grant grant;
	struct chat_command command;
	char *path;
	bool is_shell, is_side_question, may_change_workspace, may_change_agent;
	struct child *child; /* NULL until it starts */
	bool blocking;       /* later messages still wait for it */
	long long longest_block;
	struct timer timer;
	TAILQ_ENTRY(job) link;
};

/* `exited` gets the job as its context. If it cannot run, this replies so and returns false. */
bool job_spawn(struct job *job, void (*exited)(void *context, struct child *child));
cJSON *job_outcome(const struct job *job); /* once it has exited; caller frees */
