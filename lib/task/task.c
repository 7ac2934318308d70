#include "task/task.h"

#include "access/access.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/leftover.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/zone.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "store/record/record.h"
#include "store/settings/home.h"
#include "task/heartbeat.h"
#include "task/when.h"

#include <sys/file.h>
#include <unistd.h>

#define SUFFIX ".json"
#define FILE_MAX (1 << 20)
#define TEXT_KEYS "prompt cron every at tz since workspace provider model gate sandbox_gate"
#define FLAG_KEYS "isolated paused"

void task_free(struct task *task)
{
	free(task->name);
	cJSON_Delete(task->fields);
	cJSON_Delete(task->refused);
	*task = (struct task){0};
}

bool task_is_heartbeat(const struct task *task)
{
	return text_equal(task->name, TASK_HEARTBEAT);
}

char *task_name_of(const char *file)
{
	if (file_is_leftover(file))
		return NULL;
	return xstrndup(file, strlen(file) - (text_ends(file, SUFFIX) ? strlen(SUFFIX) : 0));
}

void task_names(struct strings *names)
{
	autofree char *directory = home_path("tasks");
	autostrings struct strings files = {0};
	if (!directory_list(directory, &files))
		die(EX_TEMPFAIL, "cannot list %s: %s", directory, strerror(errno));
	strings_add(names, TASK_HEARTBEAT);
	for (size_t i = 0; i < files.count; i++) {
		autofree char *name = task_name_of(files.items[i]);
		if (name && !text_equal(name, TASK_HEARTBEAT))
			strings_add(names, name);
	}
}

static char *copy_flag(cJSON *fields, const char *key, const cJSON *value)
{
	autofree char *word = cJSON_IsString(value) ? xstrdup(value->valuestring) : json_print(value);
	if (text_in(text_lower(text_trim(word)), "true yes on 1"))
		json_set(fields, key, cJSON_CreateTrue());
	else if (!text_in(word, "false no off 0"))
		return format("\"%s\" must be true or false", key);
	return NULL;
}

static char *copy_text(cJSON *fields, const char *key, const cJSON *value)
{
	autofree char *text = json_id(value);
	if (!text)
		return format("\"%s\" must be a string", key);
	if (strlen(text) > TASK_PROMPT_MAX)
		return format("\"%s\" is longer than the limit of %d bytes", key, TASK_PROMPT_MAX);
	json_set_string(fields, key, *text_trim(text) ? text : NULL);
	return NULL;
}

/* A route is checked as a record with an empty message. */
static char *copy_route(cJSON *fields, const cJSON *value)
{
	char *error = NULL;
	autojson cJSON *given = json_copy(value);
	if (cJSON_IsObject(given))
		json_set_string(given, "message", "");
	autofree char *line = json_print(given);
	cJSON *route = record_parse(line, strlen(line), &error);
	json_set(route, "message", NULL);
	json_set(fields, "route", route);
	if (error)
		replace(&error, format("\"route\": %s", error));
	return error;
}

static char *copy_member(cJSON *fields, const cJSON *member)
{
	autofree char *key = text_trim(text_lower(xstrdup(member->string)));
	if (json_get(fields, key))
		return format("\"%.*s\" is given twice", EXCERPT(key));
	if (text_in(key, TEXT_KEYS))
		return copy_text(fields, key, member);
	if (text_in(key, FLAG_KEYS))
		return copy_flag(fields, key, member);
	if (text_equal(key, "route"))
		return copy_route(fields, member);
	return format("\"%.*s\" is not one of: " TEXT_KEYS " " FLAG_KEYS " route", EXCERPT(key));
}

static char *read_zone(struct task *task)
{
	static cJSON *known; /* a cache, as zone_find lists directories */
	const char *given = json_string(task->fields, "tz");
	if (!given)
		return NULL;
	if (!known)
		known = cJSON_CreateObject();
	const cJSON *zone = cJSON_GetObjectItem(known, given);
	autofree char *found = zone ? NULL : zone_find(given);
	if (found)
		zone = cJSON_AddStringToObject(known, given, found);
	if (!zone)
		return format("'%.*s' is not a known time zone, such as Europe/Paris", EXCERPT(given));
	json_set_string(task->fields, "tz", task->zone = zone->valuestring);
	return NULL;
}

static char *read_times(struct task *task)
{
	const char *since = json_string(task->fields, "since"), *at = json_string(task->fields, "at");
	const char *cron = json_string(task->fields, "cron");
	const char *every = json_string(task->fields, "every");
	char *error = since ? when_moment(since, task->zone, task->since, &task->since) : NULL;
	if (error)
		return error;
	int count = !!at + !!cron + !!every;
	if (task_is_heartbeat(task))
		return count || task->zone ? xstrdup("the heartbeat's times are the settings "
		                                     "monitoring.heartbeat_interval and active_hours")
		                           : NULL;
	if (count != 1)
		return xstrdup("a task needs exactly one of cron, every and at");
	if (at)
		return when_moment(at, task->zone, task->since, &task->at);
	return cron ? cron_parse(cron, &task->cron) : when_duration(every, &task->every);
}

static char *check_fields(struct task *task)
{
	char *workspace = cJSON_GetStringValue(json_get(task->fields, "workspace"));
	task->workspace =
	    workspace && strcasecmp(workspace, WORKSPACE_MAIN) != 0 ? workspace : WORKSPACE_MAIN;
	bool has_prompt = json_get(task->fields, "prompt");
	if (!text_is_name(task->workspace))
		return format("'%.*s' is not the name of a workspace", EXCERPT(workspace));
	if (json_get(task->fields, "gate") && json_get(task->fields, "sandbox_gate"))
		return xstrdup("a task has one gate at most");
	if (!task_is_heartbeat(task))
		return has_prompt ? NULL : xstrdup("a task needs a prompt");
	if (has_prompt || !text_equal(task->workspace, WORKSPACE_MAIN))
		return xstrdup("the heartbeat runs in main, and its prompt is heartbeat.md there");
	return NULL;
}

char *task_make(struct task *task, const char *name, const cJSON *given, time_t now)
{
	*task = (struct task){
	    .name = xstrdup(name), .fields = cJSON_CreateObject(), .since = now, .written = now};
	char *error = NULL;
	if (!text_is_name(name))
		return xstrdup("a task's name is up to 100 letters, digits, dots, - and _");
	if (!cJSON_IsObject(given))
		return xstrdup("not a JSON object");
	json_each (member, given)
		if (!cJSON_IsNull(member) && (error = copy_member(task->fields, member)))
			return error;
	if ((error = read_zone(task)) || (error = read_times(task)))
		return error;
	return check_fields(task);
}

static char *task_path(const char *name)
{
	return home_path("tasks/%s" SUFFIX, name);
}

bool task_exists(const char *name)
{
	autofree char *path = task_path(name);
	return text_equal(name, TASK_HEARTBEAT) || file_exists(path);
}

static char *read_missing(struct task *task, const char *name)
{
	autofree char *misnamed = home_path("tasks/%s", name);
	autojson cJSON *nothing = cJSON_CreateObject();
	if (!task_is_heartbeat(task))
		return file_exists(misnamed) ? xstrdup("a task's file is named NAME" SUFFIX) : NULL;
	task_free(task);
	return task_make(task, TASK_HEARTBEAT, nothing, 0);
}

char *task_read(struct task *task, const char *name)
{
	autofree char *path = task_path(name);
	autobuf struct buf text = {0};
	struct stat status;
	*task = (struct task){.name = xstrdup(name)};
	if (!*name || *name == '.' || strchr(name, '/'))
		return NULL;
	if (stat(path, &status) || !file_read(path, &text, FILE_MAX))
		return errno == ENOENT ? read_missing(task, name) : xstrdup(strerror(errno));
	char *error = NULL;
	autojson cJSON *given = json_parse_written(buf_text(&text), text.length, &error);
	if (!given)
		return error;
	task_free(task);
	error = task_make(task, name, given, (time_t)(platform_modified(&status) / 1000000));
	if (error) {
		task->refused = json_copy(given);
		cJSON_Delete(task->fields);
		task->fields = NULL;
	}
	return error;
}

int tasks_lock(void)
{
	autofree char *path = home_path("state/tasks.lock");
	return lock_wait(path);
}

bool tasks_are_ticking(void)
{
	autofree char *last = home_path(TICK_LAST);
	autofree char *lock = home_path(TICK_LOCK);
	autoclose int fd = lock_open(lock);
	struct stat status;
	return flock(fd, LOCK_EX | LOCK_NB) ||
	       (stat(last, &status) == 0 && llabs(calendar_now() - status.st_mtime) < HOUR_S);
}

/* Times are saved in full, or "5pm" would mean another day when the file is next written. */
static void set_time(cJSON *fields, const char *key, const char *zone, time_t instant)
{
	autofree char *text = calendar_iso(zone, instant);
	json_set_string(fields, key, text);
}

bool task_save(const struct task *task)
{
	set_time(task->fields, "since", task->zone, task->since);
	if (task->at)
		set_time(task->fields, "at", task->zone, task->at);
	autofree char *body = cJSON_Print(task->fields);
	autofree char *text = format("%s\n", body);
	autofree char *path = task_path(task->name);
	autofree char *target = realpath(path, NULL); /* it may be a link into the user's dotfiles */
	return file_replace(target ? target : path, text, FILE_SYNCED);
}

bool task_remove_file(const char *name)
{
	autofree char *path = task_path(name);
	return unlink(path) == 0 && directory_sync_parent(path);
}

char *task_fingerprint(const struct task *task)
{
	return text_digest("%s %s %lld %s", task->name, task->workspace, (long long)task->at,
	                   json_text(task->fields, "prompt"));
}

time_t task_next(const struct task *task, time_t after)
{
	if (task->at) { /* a one-off task that is resumed after its time is due at once */
		time_t due = task->at > task->since ? task->at : task->since;
		return due > after ? due : NEVER;
	}
	if (after < task->since)
		after = task->since;
	if (task_is_heartbeat(task))
		return heartbeat_next(after);
	if (task->every)
		return after + task->every - (after - task->since) % task->every;
	return cron_next(&task->cron, task->zone, after);
}
