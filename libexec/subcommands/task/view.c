#include "view.h"

#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/record/record.h"
#include "task/heartbeat.h"
#include "task/run_history.h"

#define CHAT_TASKS_MAX 30
#define CHAT_TASKS_WITH_BUTTONS 10
#define SUMMARY_UNITS 60

static time_t next_run(const struct task *task)
{
	time_t now = calendar_now(), written;
	if (task->at)
		return task_next(task, (time_t)run_history_get(task->name, "fired"));
	autofree char *prompt = task_is_heartbeat(task) ? heartbeat_prompt(&written) : NULL;
	return prompt || !task_is_heartbeat(task) ? task_next(task, now) : NEVER;
}

cJSON *view_of(const struct task *task, bool hide_host_gate)
{
	bool paused = json_true(task->fields, "paused");
	time_t next = paused ? NEVER : next_run(task);
	const char *state = paused ? "paused" : next < NEVER ? "active" : task->at ? "fired" : "off";
	autofree char *iso = next < NEVER ? calendar_iso(task->zone, next) : NULL;
	cJSON *view = json_make("{name: %s, state: %s, next: %s, workspace: %s}", task->name, state,
	                        iso, task->workspace);
	if (iso)
		json_set_number(view, "seconds_left", (double)(next - calendar_now()));
	json_each (field, task->fields)
		if (!json_get(view, field->string))
			json_set(view, field->string, json_copy(field));
	if (hide_host_gate && json_get(view, "gate"))
		json_set_string(view, "gate", "(on the host)");
	return view;
}

char *view_sentence(const cJSON *view)
{
	const char *name = json_text(view, "name"), *zone = json_string(view, "tz");
	if (!json_get(view, "next"))
		return format("%s: %s", name, json_text(view, "state"));
	autofree char *span = clock_span(json_integer(view, "seconds_left") * SECOND);
	return format("%s: next run %s (%s), in %s", name, json_text(view, "next"),
	              zone ? zone : "local time", span);
}

static char *schedule_of(const cJSON *view)
{
	if (json_get(view, "every"))
		return format("every %s", json_text(view, "every"));
	return xstrdup(json_get(view, "at") ? "once" : json_text(view, "cron"));
}

static char *summary_of(const cJSON *view)
{
	const char *prompt = json_string(view, json_get(view, "error") ? "error" : "prompt");
	autofree char *start = text_clip(prompt ? prompt : HEARTBEAT_FILE, SUMMARY_UNITS);
	return text_one_line(start);
}

static const char *when_of(const cJSON *view)
{
	return json_text(view, json_get(view, "next") ? "next" : "state");
}

char *view_row(const cJSON *view)
{
	autofree char *schedule = schedule_of(view);
	autofree char *summary = summary_of(view);
	autofree char *row = format("%-14s %-25s %-14s %-8s %s", json_text(view, "name"), when_of(view),
	                            schedule, json_text(view, "workspace"), summary);
	return text_one_line(row);
}

char *view_in_full(const cJSON *view)
{
	autobuf struct buf text = {0};
	json_each (field, view) {
		autofree char *value =
		    cJSON_IsString(field) ? xstrdup(field->valuestring) : json_print(field);
		if (!text_in(field->string, "prompt seconds_left"))
			buf_printf(&text, "%-13s%s\n", field->string, value);
	}
	buf_printf(&text, "\n%s", json_text(view, "prompt"));
	return text_for_terminal(text_trim(text.data));
}

static void add_button(cJSON *reply, const char *verb, const char *name)
{
	autofree char *label = format("%s %s", verb, name);
	autofree char *command = text_lower(xstrdup(verb));
	autofree char *data = format("/tasks %s %s", command, name);
	if (strlen(data) <= BUTTON_DATA_MAX)
		record_add_button(reply, label, "%s", data);
}

cJSON *view_for_chat(const cJSON *views)
{
	autobuf struct buf lines = {0};
	cJSON *reply = cJSON_CreateObject();
	int count = 0;
	json_each (view, views) {
		if (++count > CHAT_TASKS_MAX)
			break;
		const char *name = json_text(view, "name");
		autofree char *schedule = schedule_of(view);
		autofree char *summary = summary_of(view);
		buf_printf(&lines, "%s%s  %s\n  %s\n  %s", count > 1 ? "\n\n" : "", name, schedule,
		           when_of(view), summary);
		if (count > CHAT_TASKS_WITH_BUTTONS || json_get(view, "error"))
			continue;
		add_button(reply, json_is(view, "state", "paused") ? "Resume" : "Pause", name);
		if (!text_equal(name, TASK_HEARTBEAT))
			add_button(reply, "Cancel", name);
	}
	autofree char *message = count ? text_code_block(lines.data) : xstrdup("There are no tasks.");
	if (count > CHAT_TASKS_MAX)
		replace(&message,
		        format("%s\n\n`claw task list` has all %d.", message, cJSON_GetArraySize(views)));
	json_set_string(reply, "message", message);
	return reply;
}
