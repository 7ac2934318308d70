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
#define CLOCK_CORRECTION_S 60
#define CLOCK_WAS_WRONG_S (3 * HOUR_S)
#define NOT_PAUSED 1 /* a complaint; the others are hashes */
#define DETAIL_UNITS 200
#define OWN_LOG_MAX (32 << 10)
#define JOINT_LOG_MAX (512 << 10)

static char *state_path(const char *name, const char *file)
{
	autofree char *component = text_file_name(name);
	return home_path("state/tasks/%s/%s", component, file);
}

long long runs_recall(const char *name, const char *fact)
{
	autofree char *path = state_path(name, fact);
	autofree char *text = file_text(path);
	return text ? strtoll(text, NULL, 10) : 0;
}

bool runs_note(const char *name, const char *fact, long long value)
{
	autofree char *path = state_path(name, fact);
	autofree char *text = format("%lld\n", value);
	/* If the power takes `fired`, the run is queued again under its id, and known as a duplicate.
	 */
	return value ? file_replace(path, text, FILE_FLEETING) : unlink(path) == 0 || errno == ENOENT;
}

void runs_rewind(const char *name, time_t fired)
{
	runs_note(name, "rewinds", runs_recall(name, "rewinds") + 1);
	runs_note(name, "fired", fired);
}

static void restart_interval(struct task *task, time_t now)
{
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	task->since = current.since = now;
	if (current.fields && !current.at && !task_save(&current))
		log_warn("cannot save the task %s: %s", task->name, strerror(errno));
}

static void follow_clock(struct task *task)
{
	/* A `since` that was not ahead when it was written is a time that the clock has shown. */
	time_t shown = (time_t)runs_recall(task->name, "fired"), now = calendar_now();
	if (task->since > shown && task->since <= task->written + 1)
		shown = task->since;
	bool by_time_of_day = json_get(task->fields, "cron") && !cron_is_hourly(&task->cron);
	if (shown - now <= (by_time_of_day ? CLOCK_WAS_WRONG_S : CLOCK_CORRECTION_S))
		return;
	log_info("task %s: the clock was set back, so it goes on from now", task->name);
	if (task->since <= shown && (task->every || task->since > now))
		restart_interval(task, now);
	runs_rewind(task->name, now);
}

/* With its old `since`, a new schedule would seem to have missed the times that it just passed. */
static void follow_schedule(const struct task *task)
{
	autofree char *times = format("%s %lld %s", json_text(task->fields, "cron"),
	                              (long long)task->every, json_text(task->fields, "tz"));
	long long hash = (long long)(text_hash(times) >> 1),
	          known = runs_recall(task->name, "schedule");
	if (hash == known)
		return;
	if (known && task->written > runs_recall(task->name, "fired"))
		runs_note(task->name, "fired", task->written);
	runs_note(task->name, "schedule", hash);
}

void runs_follow_changes(struct task *task)
{
	if (task->at)
		return;
	if (json_get(task->fields, "since"))
		follow_schedule(task);
	follow_clock(task);
}

int runs_lock(const char *name)
{
	autofree char *path = state_path(name, "lock");
	int lock = lock_open(path);
	if (lock < 0 || lock_try(lock))
		return lock;
	close(lock);
	errno = EBUSY;
	return -1;
}

void runs_forget(const char *name)
{
	autofree char *directory = state_path(name, "");
	tree_remove(directory);
}

bool runs_remove_task(const char *name)
{
	if (!task_remove(name))
		return false;
	runs_forget(name);
	return true;
}

void runs_sweep(void)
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
		directory_make_above(path);
	else if (status.st_size > limit)
		rename(path, older);
	autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || !fd_write(fd, line, strlen(line)))
		log_warn("cannot write %s: %s", path, strerror(errno));
}

void runs_log(const struct task *task, const char *outcome, const char *detail)
{
	autofree char *masked = secret_mask(xstrdup(detail ? detail : ""));
	autofree char *brief = text_clip(masked, DETAIL_UNITS);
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

cJSON *runs_read_log(const char *name)
{
	autofree char *path = log_path(name && task_exists(name) ? name : NULL);
	autofree char *older = format("%s.1", path);
	cJSON *entries = cJSON_CreateArray();
	read_entries(entries, older, name);
	read_entries(entries, path, name);
	return entries;
}

char *runs_pause(const struct task *task, const char *reason)
{
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	if (!current.fields || json_true(current.fields, "paused"))
		return NULL;
	json_set(current.fields, "paused", cJSON_CreateTrue());
	if (!task_save(&current)) {
		const char *error = strerror(errno);
		if (runs_recall(task->name, "complaint") == NOT_PAUSED)
			return NULL;
		runs_note(task->name, "complaint", NOT_PAUSED);
		return format("The task `%s` should be paused, as %s, but its file cannot be written: %s.",
		              task->name, reason, error);
	}
	runs_log(task, "paused", reason);
	return format("The task `%s` is paused: %s. To start it again, send `/tasks resume %s`.",
	              task->name, reason, task->name);
}

char *runs_failed(const struct task *task, const char *tally, const char *why)
{
	runs_log(task, "failed", why);
	long long failures = runs_recall(task->name, tally) + 1;
	runs_note(task->name, tally, failures);
	autofree char *reason = format("it has failed %lld times in a row", failures);
	return failures < FAILURES_TO_PAUSE || task->at ? NULL : runs_pause(task, reason);
}

void runs_finish(const struct task *task)
{
	if (!task->at)
		return;
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	/* Its own turn may have moved it to a later time. */
	if (current.fields && current.at == task->at && !runs_remove_task(task->name))
		log_warn("cannot remove the finished task %s: %s", task->name, strerror(errno));
}
