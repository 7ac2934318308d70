#include "task/run_record.h"

#include "access/access.h"
#include "base/text/text.h"
#include "task/run_history.h"
#include "workspace/workspace.h"

#define GATE_UNITS 64000

static cJSON *own_route(const struct task *task)
{
	const cJSON *route = json_get(task->fields, "route");
	cJSON *record = route ? record_new(record_channel(route), "") : NULL;
	json_each (field, route)
		json_set(record, field->string, json_copy(field));
	return record;
}

static cJSON *run_route(const struct task *task)
{
	autojson cJSON *own = own_route(task);
	if (own && text_equal(access_authorize(own).workspace, task->workspace))
		return json_copy(own);
	return workspace_route(task->workspace);
}

cJSON *run_notice(const struct task *task, const char *text)
{
	cJSON *notice = text ? run_route(task) : NULL;
	if (notice)
		json_set_string(notice, "message", text);
	return notice;
}

cJSON *owner_notice(const char *text)
{
	return run_notice(&(struct task){.workspace = WORKSPACE_MAIN}, text);
}

bool run_lacks_settings(const struct task *task)
{
	autojson cJSON *own = own_route(task);
	return own && access_authorize(own).undecided &&
	       (workspace_is_shared(task->workspace) || !access_owner_channel(NULL));
}

char *run_pause_reason(const struct task *task)
{
	if (!workspace_exists(task->workspace))
		return format("its workspace %s is gone", task->workspace);
	autojson cJSON *own = own_route(task);
	if (own && workspace_is_shared(task->workspace) && access_authorize(own).role == ROLE_STRANGER)
		return xstrdup("whoever asked for it no longer has access");
	return NULL;
}

char *run_id(const struct task *task, time_t due)
{
	long long rewinds = run_history_get(task->name, "rewinds");
	return rewinds ? format(RUN_ID "%s-%lld.%lld", task->name, (long long)due, rewinds)
	               : format(RUN_ID "%s-%lld", task->name, (long long)due);
}

static void add_heading(struct buf *text, const struct task *task, const char *due, bool late)
{
	if (task_is_heartbeat(task))
		buf_puts(text, "[Heartbeat. Do what follows. If nothing needs the owner's attention, "
		               "answer only HEARTBEAT_OK");
	else
		buf_printf(text, "[Scheduled task %s. Your answer goes to the chat", task->name);
	if (due)
		buf_printf(text, ". %s %s", late ? "This run is late: it was due" : "It is due", due);
	buf_puts(text, ".]");
}

cJSON *run_record(const struct task *task, struct run_time when, const char *prompt,
                  const char *gate_output)
{
	time_t wanted = when.late_from ? when.late_from : when.due;
	autofree char *due = wanted ? calendar_iso(task->zone, wanted) : NULL;
	autobuf struct buf text = {0};
	add_heading(&text, task, due, when.late_from);
	if (gate_output && !text_blank(gate_output)) {
		autofree char *start = text_clip(gate_output, GATE_UNITS);
		autofree char *block = text_code_block(start);
		buf_printf(&text, "\n\n[Its gate printed this:]\n%s", block);
		if (!text_equal(start, gate_output))
			buf_printf(&text, "\n[That is only the first %d characters.]", GATE_UNITS);
	}
	buf_paragraph(&text, prompt);

	cJSON *record = run_route(task);
	autofree char *fingerprint = task_fingerprint(task);
	autofree char *id = when.due ? run_id(task, when.due) : record_new_id();
	json_set_string(record, "id", id);
	json_set_string(record, "message", text.data);
	json_set_string(record, "kind", "prompt");
	json_set_string(record, "source", task_is_heartbeat(task) ? "heartbeat" : "task");
	json_set_string(record, "task", task->name);
	json_set_string(record, "taskMark", fingerprint);
	json_set_string(record, "due", due);
	json_set(record, "late", when.late_from ? cJSON_CreateTrue() : NULL);
	return record;
}

bool is_unattended(const cJSON *record)
{
	return text_in(json_text(record, "source"), "inject task heartbeat");
}

bool unattended_read_task(struct task *task, const cJSON *record)
{
	bool heartbeat = json_is(record, "source", "heartbeat");
	if (!heartbeat && !json_is(record, "source", "task"))
		return true;
	autofree char *error = task_read(task, heartbeat ? TASK_HEARTBEAT : json_text(record, "task"));
	autofree char *fingerprint = task->fields ? task_fingerprint(task) : NULL;
	if (!heartbeat && !json_is(record, "taskMark", fingerprint))
		task_free(task);
	return !error;
}

char *unattended_workspace(const cJSON *record)
{
	autotask struct task task = {0};
	unattended_read_task(&task, record);
	const char *named =
	    json_is(record, "source", "inject") ? json_string(record, "workspace") : NULL;
	if (named && text_is_name(named))
		return xstrdup(named);
	return xstrdup(task.fields ? task.workspace : WORKSPACE_MAIN);
}
