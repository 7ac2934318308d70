/* The steps before and after a turn in a project, which libexec/project-turn carries out. */
#pragma once

#include "base/process/child.h"
#include "base/text/json.h"

struct turn_step {
	struct child *child;   /* NULL unless it is running */
	const char *workspace; /* NULL unless it is a project */
	cJSON *address;        /* an empty reply to the message, or NULL if nobody would read one */
	cJSON *details;        /* borrowed, or NULL: the files that changed join its `changed` */
	callback *done;
	void *context;
};

/* `workspace` is borrowed, and the caller frees the address. */
struct turn_step turn_step_new(const char *workspace, const cJSON *record, void *context);

/*
 * `when` is before or after. What the script prints goes to the message's chat.
 * If there is nothing to run, `done` is called before this returns.
 */
void turn_step_run(struct turn_step *step, const char *when, callback *done);
