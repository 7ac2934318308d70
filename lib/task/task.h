/* A task is the file tasks/NAME.json. Each `char *` result is NULL, or the mistake to free. */
#pragma once

#include "base/file/file.h"
#include "task/cron.h"

#define TASK_HEARTBEAT "heartbeat" /* built in: its file is optional, and has no prompt or time */
#define TASK_PROMPT_MAX 100000

/* Starts as {0}. */
struct task {
	char *name;
	cJSON *fields; /* in normal form; NULL if there is no such task */
	const char *workspace, *zone;
	time_t since;     /* no run is due before it */
	time_t written;   /* when its file was */
	time_t at, every; /* if both are 0, `cron` rules */
	struct cron cron;
};

#define autotask __attribute__((cleanup(task_free)))
void task_free(struct task *task);

void task_names(struct strings *names); /* the heartbeat's too */
char *task_name_of(const char *file);   /* NULL for an editor's leftover; caller frees */
bool task_exists(const char *name);
char *task_read(struct task *task, const char *name);

/* Checks `given`, whose relative times count from `now` unless it has a `since`. */
char *task_make(struct task *task, const char *name, const cJSON *given, time_t now);

/* Whoever changes a task holds this from the reading on. */
int tasks_lock(void);

/* Failure is false, with errno. */
bool task_save(const struct task *task);
bool task_remove(const char *name);

bool task_is_heartbeat(const struct task *task);
char *task_mark(const struct task *task); /* tells it from a later one of its name; caller frees */

/* The first due time after `after`, or NEVER. The heartbeat's file is not looked at. */
time_t task_next(const struct task *task, time_t after);
