#include "manage.h"

#include "access/access.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/process/zone.h"
#include "base/text/text.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "task/run_history.h"
#include "view.h"
#include "workspace/conversation.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONFINED_TASKS_MAX 100
#define CONFINED_EVERY_MIN_S 60
#define JUST_PAST_S 60

static const char *confined_to; /* the workspace whose agent is asking, or NULL for the owner */

void manage_confine(const char *workspace)
{
	confined_to = workspace;
}

static bool is_visible(const struct task *task)
{
	return task->fields && (!confined_to || text_equal(task->workspace, confined_to));
}

/* Outside main, names end in the workspace's tag, so an agent cannot take or probe others'. */
static char *tagged_name(const char *given)
{
	bool tagged = confined_to && !text_equal(confined_to, WORKSPACE_MAIN);
	autofree char *tag =
	    format(".%06x", tagged ? (unsigned)(text_hash(confined_to) & 0xffffff) : 0);
	return text_lower(format("%s%s", given, tagged && !text_ends(given, tag) ? tag : ""));
}

static void find(struct task *task, const char *given)
{
	autofree char *own = tagged_name(given);
	autofree char *error = task_read(task, given);
	if (!is_visible(task) && (!error || confined_to)) {
		task_free(task);
		replace(&error, task_read(task, own));
	}
	if (error && !confined_to)
		die(EX_DATAERR, "tasks/%s.json: %s", task->name, error);
	if (!is_visible(task))
		die(EX_NOINPUT, "there is no task '%s'; try 'claw task list'", given);
}

static void check_confined(const struct task *task)
{
	if (confined_to && json_get(task->fields, "gate"))
		die(EX_NOPERM, "%s has a gate on the host, so only the owner can change or run it",
		    task->name);
}

static void confine_changes(cJSON *changes)
{
	if (json_get(changes, "workspace") && !json_is(changes, "workspace", confined_to))
		die(EX_NOPERM, "from here a task can run only in the workspace %s", confined_to);
	if ((json_get(changes, "model") || json_get(changes, "provider")) &&
	    workspace_is_shared(confined_to))
		die(EX_NOPERM, "only the owner can choose the model or the provider in a shared workspace");
	if (json_get(changes, "gate"))
		json_set(changes, "sandbox_gate", cJSON_DetachItemFromObject(changes, "gate"));
}

/* `keys` exclude each other, so a change to one of them removes the others. */
static void clear_alternatives(cJSON *fields, const cJSON *changes, const char *keys)
{
	autostrings struct strings alternatives = {0};
	strings_split(&alternatives, keys, " ");
	json_each (change, changes)
		for (size_t i = 0; i < alternatives.count && text_in(change->string, keys); i++)
			json_set(fields, alternatives.items[i], NULL);
}

/* Missed runs are forgotten, and a one-off task that has fired may do so again. */
static void restart_schedule(struct task *task)
{
	time_t now = calendar_now(), fired = (time_t)run_history_get(task->name, "fired");
	task->since = task->at && fired >= now ? fired + 1 : now;
}

static void save(const struct task *task, bool json)
{
	if (!task_save(task))
		die(EX_TEMPFAIL, "cannot save the task %s: %s", task->name, strerror(errno));
	autojson cJSON *view = view_of(task, confined_to);
	autofree char *line = json ? json_print(view) : view_sentence(view);
	puts(line);
	if (json_get(view, "next") && !tasks_are_ticking())
		fputs("claw: nothing fires tasks now: run 'claw start' or 'claw cron install'\n", stderr);
}

/* A model's name means nothing to another provider. */
static void change_provider(cJSON *fields, cJSON *changes)
{
	if (!json_get(changes, "provider"))
		return;
	char *error = NULL;
	if (!text_blank(json_text(changes, "provider")))
		json_set(
		    changes, "provider",
		    schema_coerce(schema_find("models.provider"), json_get(changes, "provider"), &error));
	if (error)
		die(EX_USAGE, "--provider: %s", error);
	const char *before = json_string(fields, "provider");
	if (!json_is(changes, "provider", before ? before : setting_text("models.provider")))
		json_set(fields, "model", NULL);
}

/* A new model is one of the provider that the task's conversation has now. */
static void pin_provider(struct task *task)
{
	autofree char *topic = session_topic(json_get(task->fields, "route"));
	autofree char *provider = conversation_setting(task->workspace, topic, "models.provider");
	if (json_get(task->fields, "model") && !json_get(task->fields, "provider"))
		json_set_string(task->fields, "provider", provider);
}

/* Exits if the agent can say that the name is a mistake. The helper prints the cause. */
static void check_model(const cJSON *fields)
{
	char *argv[] = {program_path("libexec/claw/check-model"), (char *)json_text(fields, "provider"),
	                (char *)json_text(fields, "model"), NULL};
	pid_t pid = fork();
	if (pid == 0) {
		execv(argv[0], argv);
		_exit(127);
	}
	free(argv[0]);
	int how = 0;
	if (pid > 0 && waitpid(pid, &how, 0) > 0 && child_status(how) == EX_DATAERR)
		exit(EX_USAGE);
}

static void apply(const char *name, cJSON *fields, cJSON *changes, time_t since, bool json)
{
	if (confined_to)
		confine_changes(changes);
	change_provider(fields, changes);
	clear_alternatives(fields, changes, "cron every at");
	clear_alternatives(fields, changes, "gate sandbox_gate");
	json_each (change, changes)
		json_set(fields, change->string, json_copy(change));
	json_set(fields, "since", NULL);

	autotask struct task task = {0};
	autofree char *error = task_make(&task, name, fields, calendar_now());
	if (!error && !task.zone && (json_get(changes, "at") || json_get(changes, "cron")))
		error = zone_variable_error();
	if (error)
		die(EX_USAGE, "%s", error);
	if (json_get(changes, "at") && task.at < task.since - JUST_PAST_S) {
		autofree char *then = calendar_readable(task.zone, task.at);
		autofree char *now = calendar_readable(task.zone, task.since);
		die(EX_USAGE, "%s has passed: it is now %s", then, now);
	}
	if (confined_to && json_get(changes, "every") && task.every < CONFINED_EVERY_MIN_S)
		die(EX_USAGE, "from here a task can repeat once a minute at most");
	if (!workspace_exists(task.workspace))
		die(EX_USAGE, "there is no workspace '%s'; try 'claw workspace list'", task.workspace);
	if (json_get(changes, "model")) {
		pin_provider(&task);
		check_model(task.fields);
	}
	bool retimed =
	    json_get(changes, "cron") || json_get(changes, "every") || json_get(changes, "tz");
	if (task.at || retimed || !since)
		restart_schedule(&task);
	else
		task.since = since;
	save(&task, json);
}

/* The chat of the turn that adds the task. NULL for a terminal, which will have closed by then. */
static cJSON *asking_route(void)
{
	autojson cJSON *asking = workspace_route_now(confined_to);
	if (json_is(asking, "channel", CHANNEL_CLI) || !json_get(asking, "chatId"))
		return NULL;
	return record_address(asking);
}

/* It is saved with the task, as cron and a service do not have this shell's TZ. */
static char *shell_zone(void)
{
	const char *zone = getenv("TZ");
	return zone && *zone ? zone_find(zone + (*zone == ':')) : NULL;
}

static char *new_name(void)
{
	for (;;) {
		autofree char *unique = record_new_id();
		char *name = format("t%06x", (unsigned)(text_hash(unique) >> 24 & 0xffffff));
		if (!task_exists(name))
			return name;
		free(name);
	}
}

void manage_add(const char *given, cJSON *changes, bool json)
{
	autoclose int lock = tasks_lock();
	autofree char *name = given ? tagged_name(given) : new_name();
	if (text_is_name(name) && task_exists(name))
		die(EX_CANTCREAT, "the name '%s' is taken; try another, or 'claw task edit'", name);
	autojson cJSON *existing = confined_to ? manage_list() : NULL;
	size_t count = 0;
	json_each (view, existing)
		count += !json_is(view, "name", TASK_HEARTBEAT);
	if (count >= CONFINED_TASKS_MAX)
		die(EX_CANTCREAT, "this workspace has its limit of %d tasks; cancel one first",
		    CONFINED_TASKS_MAX);
	autofree char *zone = shell_zone();
	autojson cJSON *fields =
	    json_make("{prompt: null, tz: %s, workspace: %s, route: %p}", zone,
	              confined_to ? confined_to : WORKSPACE_MAIN, confined_to ? asking_route() : NULL);
	if (text_is_name(name))
		run_history_remove(name);
	apply(name, fields, changes, 0, json);
}

void manage_edit(const char *name, cJSON *changes, bool json)
{
	autoclose int lock = tasks_lock();
	autotask struct task task = {0};
	autofree char *broken = confined_to ? NULL : task_read(&task, name);
	if (broken && cJSON_IsObject(task.refused)) { /* the changes may mend it */
		apply(name, task.refused, changes, 0, json);
		return;
	}
	task_free(&task);
	find(&task, name);
	check_confined(&task);
	autofree char *at = task.at ? calendar_iso(task.zone, task.at) : NULL;
	json_set_string(task.fields, "at", at);
	apply(task.name, task.fields, changes, task.since, json);
}

void manage_pause(const char *name, bool paused, bool json)
{
	autoclose int lock = tasks_lock();
	autotask struct task task = {0};
	find(&task, name);
	if (!paused && json_true(task.fields, "paused")) {
		check_confined(&task);
		run_history_set(task.name, FAILED_TURNS, 0);
		run_history_set(task.name, FAILED_GATES, 0);
		restart_schedule(&task);
	}
	json_set(task.fields, "paused", paused ? cJSON_CreateTrue() : NULL);
	save(&task, json);
}

void manage_cancel(const char *name)
{
	autoclose int lock = tasks_lock();
	autotask struct task task = {0};
	autofree char *broken = confined_to ? NULL : task_read(&task, name);
	if (!broken) {
		task_free(&task);
		find(&task, name);
	}
	if (task_is_heartbeat(&task) && !broken)
		die(EX_USAGE, "the heartbeat is built in: pause it, or empty heartbeat.md");
	if (!broken)
		run_history_log(&task, "cancelled", NULL);
	if (!task_remove(task.name))
		die(EX_TEMPFAIL, "cannot remove the task %s: %s", task.name, strerror(errno));
	printf("%s: cancelled\n", task.name);
}

void manage_run(const char *name)
{
	autotask struct task task = {0};
	find(&task, name);
	check_confined(&task);
	autofree char *tick = program_path("bin/claw-tick");
	execl(tick, tick, "-q", "--run", task.name, (char *)NULL);
	die(EX_OSERR, "cannot run %s: %s", tick, strerror(errno));
}

void manage_show(const char *name, bool json)
{
	autotask struct task task = {0};
	find(&task, name);
	autojson cJSON *view = view_of(&task, confined_to);
	autofree char *text = json ? json_print(view) : view_in_full(view);
	puts(text);
}

cJSON *manage_list(void)
{
	autostrings struct strings names = {0};
	task_names(&names);
	cJSON *views = cJSON_CreateArray();
	for (size_t i = 0; i < names.count; i++) {
		autotask struct task task = {0};
		autofree char *error = task_read(&task, names.items[i]);
		if (error && !confined_to)
			cJSON_AddItemToArray(
			    views, json_make("{name: %s, state: broken, error: %s}", names.items[i], error));
		cJSON *view = is_visible(&task) ? view_of(&task, confined_to) : NULL;
		if (view && !json_is(view, "state", "off"))
			cJSON_AddItemToArray(views, view);
		else
			cJSON_Delete(view);
	}
	return views;
}

cJSON *manage_log(const char *given)
{
	autofree char *own = given ? tagged_name(given) : NULL;
	cJSON *shown = cJSON_CreateArray();
	const char *names[] = {given, own};
	for (size_t i = 0; i < COUNT(names) && !shown->child; i++) {
		autojson cJSON *entries = run_history_read_log(names[i]);
		json_each (entry, entries)
			if (!confined_to || json_is(entry, "workspace", confined_to))
				cJSON_AddItemToArray(shown, json_copy(entry));
	}
	autotask struct task task = {0};
	if (given && !shown->child)
		find(&task, given);
	return shown;
}
