/*
 * A task is the file tasks/NAME.json. Where these return a `char *` and say no more, it is NULL or
 * an error, which the caller frees.
 */
#pragma once

#include "base/file/file.h"
#include "task/cron.h"

#define TASK_HEARTBEAT "heartbeat" /* built in: its file is optional, and has no prompt or time */
#define TASK_PROMPT_MAX 100000
#define TICK_LOCK "state/tick.lock" /* each claw-tick --watch holds a shared lock on it */
#define TICK_LAST "state/tick.last" /* every other claw-tick rewrites it */

/* Starts as {0}. */
struct task {
	char *name;
	cJSON *fields;  /* in normal form; NULL if there is no such task */
	cJSON *refused; /* instead of `fields`, what a file with a wrong value holds */
	const char *workspace, *zone;
	time_t since;     /* no run is due before it */
	time_t written;   /* when its file was last changed */
	time_t at, every; /* if both are 0, `cron` gives the times */
	struct cron cron;
};

#define autotask __attribute__((cleanup(task_free)))
void task_free(struct task *task);

void task_names(struct strings *names); /* including the heartbeat */
char *task_name_of(const char *file);   /* NULL for an editor's leftover; caller frees */
bool task_exists(const char *name);
char *task_read(struct task *task, const char *name);

/* Checks `given`, whose relative times count from `now` unless it has a `since`. */
char *task_make(struct task *task, const char *name, const cJSON *given, time_t now);

int tasks_lock(void);         /* hold it from reading a task until it is saved; caller closes */
bool tasks_are_ticking(void); /* a claw-tick is watching, or one has run in the last hour */

/* Failure is false, with errno. */
bool task_save(const struct task *task);
bool task_remove_file(const char *name);

bool task_is_heartbeat(const struct task *task);

/* A hash that changes with its prompt, its workspace or its one-off time. Caller frees. */
char *task_fingerprint(const struct task *task);

/* The first due time after `after`, or NEVER. The heartbeat's file is not looked at. */
time_t task_next(const struct task *task, time_t after);
