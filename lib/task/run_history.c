#include "task/run_history.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILURES_TO_PAUSE 3
#define NOT_PAUSED 1 /* as a `complaint`: the task could not be paused */
#define DETAIL_UNITS 200
#define OWN_LOG_MAX (32 << 10)
#define JOINT_LOG_MAX (512 << 10)

static char *state_path(const char *name, const char *file)
{
	autofree char *component = text_file_name(name);
	return home_path("state/tasks/%s/%s", component, file);
}

long long run_history_get(const char *name, const char *key)
{
	autofree char *path = state_path(name, key);
	autofree char *text = file_text(path);
	return text ? strtoll(text, NULL, 10) : 0;
}

bool run_history_set(const char *name, const char *key, long long value)
{
	autofree char *path = state_path(name, key);
	autofree char *text = format("%lld\n", value);
	/* If a power loss undoes `fired`, the run is queued again and dropped as a duplicate. */
	return value ? file_replace(path, text, FILE_UNSYNCED) : unlink(path) == 0 || errno == ENOENT;
}

void run_history_rewind(const char *name, time_t fired)
{
	run_history_set(name, "rewinds", run_history_get(name, "rewinds") + 1);
	run_history_set(name, "fired", fired);
}

int run_history_lock(const char *name)
{
	autofree char *path = state_path(name, "lock");
	int lock = lock_open(path);
	if (lock < 0 || lock_try(lock))
		return lock;
	close(lock);
	errno = EBUSY;
	return -1;
}

void run_history_remove(const char *name)
{
	autofree char *directory = state_path(name, "");
	tree_remove(directory);
}

bool task_remove(const char *name)
{
	if (!task_remove_file(name))
		return false;
	run_history_remove(name);
	return true;
}

void run_history_sweep(void)
{
	autofree char *directory = home_path("state/tasks");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *state = format("%s/%s", directory, names.items[i]);
		struct stat status;
		/* Not at once: an editor may have moved the file aside. */
		if (!task_exists(names.items[i]) && stat(state, &status) == 0 &&
		    calendar_now() - status.st_mtime > 30 * DAY_S)
			tree_remove(state);
	}
}

static char *log_path(const char *name)
{
	return name ? state_path(name, "runs.jsonl") : home_path("state/runs.jsonl");
}

/* A full log becomes PATH.1, so two of them are the most that is kept. */
static void append(const char *name, const char *line, off_t limit)
{
	autofree char *path = log_path(name);
	autofree char *older = format("%s.1", path);
	struct stat status;
	if (stat(path, &status))
		directory_make_parent(path);
	else if (status.st_size > limit)
		rename(path, older);
	autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || !fd_write(fd, line, strlen(line)))
		log_warn("cannot write %s: %s", path, strerror(errno));
}

void run_history_log(const struct task *task, const char *outcome, const char *detail)
{
	autofree char *brief = secret_clip(detail ? detail : "", DETAIL_UNITS);
	autofree char *now = calendar_iso(task->zone, calendar_now());
	autojson cJSON *entry =
	    json_make("{time: %s, task: %s, workspace: %s, outcome: %s, detail: %s}", now, task->name,
	              task->workspace, outcome, brief);
	autofree char *json = json_print(entry);
	autofree char *line = format("%s\n", json);
	if (task->fields)
		append(task->name, line, OWN_LOG_MAX);
	append(NULL, line, JOINT_LOG_MAX);
	log_in("heartbeat", LOG_INFO, "%s: %s", task->name, outcome);
}

static void read_entries(cJSON *entries, const char *path, const char *name)
{
	autofree char *text = file_text(path);
	autostrings struct strings lines = {0};
	strings_split(&lines, text ? text : "", "\n");
	for (size_t i = 0; i < lines.count; i++) {
		cJSON *entry = json_parse(lines.items[i], strlen(lines.items[i]), NULL);
		if (entry && (!name || json_is(entry, "task", name)))
			cJSON_AddItemToArray(entries, entry);
		else
			cJSON_Delete(entry);
	}
}

cJSON *run_history_read_log(const char *name)
{
	autofree char *path = log_path(name && task_exists(name) ? name : NULL);
	autofree char *older = format("%s.1", path);
	cJSON *entries = cJSON_CreateArray();
	read_entries(entries, older, name);
	read_entries(entries, path, name);
	return entries;
}

char *task_pause(const struct task *task, const char *reason)
{
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	if (!current.fields || json_true(current.fields, "paused"))
		return NULL;
	json_set(current.fields, "paused", cJSON_CreateTrue());
	if (!task_save(&current)) {
		const char *error = strerror(errno);
		if (run_history_get(task->name, "complaint") == NOT_PAUSED)
			return NULL;
		run_history_set(task->name, "complaint", NOT_PAUSED);
		return format("The task `%s` should be paused, as %s, but its file cannot be written: %s.",
		              task->name, reason, error);
	}
	run_history_log(task, "paused", reason);
	return format("The task `%s` is paused: %s. To start it again, send `/tasks resume %s`.",
	              task->name, reason, task->name);
}

char *task_count_failure(const struct task *task, const char *counter, const char *why)
{
	run_history_log(task, "failed", why);
	long long failures = run_history_get(task->name, counter) + 1;
	run_history_set(task->name, counter, failures);
	autofree char *reason = format("it has failed %lld times in a row", failures);
	return failures < FAILURES_TO_PAUSE || task->at ? NULL : task_pause(task, reason);
}

void task_finish(const struct task *task)
{
	if (!task->at)
		return;
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	/* Its own turn may have moved it to a later time. */
	if (current.fields && current.at == task->at && !task_remove(task->name))
		log_warn("cannot remove the finished task %s: %s", task->name, strerror(errno));
}
