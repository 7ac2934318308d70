#include "task/unattended.h"

#include "access/access.h"
#include "base/text/text.h"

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
	autofree char *mark = task->fields ? task_mark(task) : NULL;
	if (!heartbeat && !json_is(record, "taskMark", mark))
		task_free(task);
	return !error;
}

char *unattended_workspace(const cJSON *record)
{
	autotask struct task task = {0};
	unattended_read_task(&task, record);
	return xstrdup(task.fields ? task.workspace : WORKSPACE_MAIN);
}
