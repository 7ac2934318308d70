#include "task/unattended.h"

#include "access/access.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "task/run_history.h"
#include "task/run_record.h"
#include "task/silence.h"
#include "task/usage.h"
#include "task/when.h"
#include "workspace/workspace.h"

static bool is_unattended(const cJSON *record)
{
	return text_in(json_text(record, "source"), UNATTENDED_SOURCES);
}

static bool is_run(const cJSON *record)
{
	return is_unattended(record) && !json_is(record, "source", "inject");
}

/*
 * The task has no fields if it is gone, broken or no longer the one that made this record. False if
 * it is broken.
 */
static bool read_its_task(struct task *task, const cJSON *record)
{
	if (!is_run(record))
		return true;
	bool beat = json_is(record, "source", "heartbeat");
	autofree char *mistake = task_read(task, beat ? TASK_HEARTBEAT : json_text(record, "task"));
	autofree char *mark = task->fields ? task_mark(task) : NULL;
	if (!beat && !json_is(record, "taskMark", mark))
		task_free(task);
	return !mistake;
}

char *unattended_workspace(const cJSON *record)
{
	if (!is_unattended(record))
		return NULL;
	settings_refresh(); /* as access_authorize does for a person */
	autotask struct task task = {0};
	read_its_task(&task, record);
	return xstrdup(task.fields ? task.workspace : WORKSPACE_MAIN);
}

static cJSON *saying(cJSON *route, const char *text)
{
	json_set_string(route, "message", text);
	return route;
}

/* A refusal, with these words if there are any. */
static struct permit telling_owner(const char *text)
{
	return (struct permit){.notice = text ? saying(workspace_route(WORKSPACE_MAIN), text) : NULL};
}

/* Through `claw task run` or /retry. */
static bool was_asked_for(const cJSON *record)
{
	return !text_starts(record_id(record), RUN_ID) && !text_starts(record_id(record), DEFERRED_ID);
}

static struct permit defer(const cJSON *record, const struct task *task)
{
	bool kept;
	autofree char *notice = spending_defer(record, &kept);
	if (!kept) { /* to overspend is better than to lose it */
		log_warn("%s: cannot hold it back: %s", record_id(record), strerror(errno));
		return (struct permit){.granted = true};
	}
	log_info("%s: held back by monitoring.daily_turns", record_id(record));
	if (task->fields)
		runs_log(task, "deferred", "the day's unattended turns are spent");
	return telling_owner(notice);
}

/* A task of that name still exists, so whoever edited it may be counting on this run. */
static cJSON *notice_of_change(const char *name)
{
	autotask struct task task = {0};
	free(task_read(&task, name));
	if (!task.fields)
		return NULL;
	run_look_again();
	bool comes_again = task.at && task_next(&task, (time_t)runs_recall(name, "fired")) != NEVER;
	if (comes_again || run_is_pending(&task))
		return NULL;
	runs_log(&task, "skipped", "it was changed while this run waited");
	autofree char *text = format("A run of the task `%s` was dropped, as the task changed while it "
	                             "waited. To run it now, send `/tasks run %s`.",
	                             name, name);
	return saying(run_route(&task), text);
}

static struct permit drop(const cJSON *record, bool broken)
{
	log_info("%s: dropped: its task %s", record_id(record),
	         broken ? "cannot be read" : "was cancelled or changed");
	const char *name = json_text(record, "task");
	autofree char *lost = format("A run of the task `%s` was dropped, as its file could not be "
	                             "read. Once that is mended, send `/tasks run %s`.",
	                             name, name);
	if (broken)
		return telling_owner(lost);
	return (struct permit){
	    .notice = was_asked_for(record)
	                  ? record_reply(record, "That task has been cancelled or changed.")
	                  : notice_of_change(name)};
}

struct permit unattended_permit(const cJSON *record, const char *workspace)
{
	if (!is_unattended(record))
		return (struct permit){.granted = true};
	autotask struct task task = {0};
	bool broken = !read_its_task(&task, record);
	/* A run with no task waits in main, and its sandbox may have made that task again since. */
	if (is_run(record) && (!task.fields || !text_equal(task.workspace, workspace)))
		return drop(record, broken);
	autofree char *bar = task.fields ? run_bar(&task) : NULL;
	if (bar) {
		autofree char *paused = runs_pause(&task, bar);
		return telling_owner(paused);
	}
	if (json_true(task.fields, "paused") && !was_asked_for(record)) {
		runs_log(&task, "skipped", "it was paused while this run waited");
		if (task.at) /* it is due again when the pause ends */
			runs_rewind(task.name, 0);
		return (struct permit){0};
	}
	struct permit permit = {.granted = true};
	if (!spending_admit(record, workspace))
		permit = defer(record, &task);
	permit.isolated = json_true(task.fields, "isolated");
	permit.model = permit.granted ? xstrdup(json_string(task.fields, "model")) : NULL;
	return permit;
}

/* The mark is claw's own, as the model may not mention it. */
static char *marked_if_late(const cJSON *record, const char *answer)
{
	time_t due;
	bool late = json_true(record, "late") || json_true(record, "deferred");
	autofree char *mistake = when_moment(json_text(record, "due"), NULL, 0, &due);
	if (!late || mistake || !json_is(record, "source", "task"))
		return xstrdup(answer);
	autofree char *spoken = calendar_spoken(NULL, due);
	return format("(This is late: it was due %s.)\n\n%s", spoken, answer);
}

char *unattended_answer(const cJSON *record, const char *text, const char *last)
{
	if (!is_unattended(record))
		return xstrdup(text);
	if (last && silence_is(*last ? last : text))
		return NULL;
	autofree char *answer = (last ? silence_strip : silence_withhold)(xstrdup(text));
	return *answer ? marked_if_late(record, answer) : NULL;
}

cJSON *unattended_ended(const cJSON *record, const char *cause, const char *text,
                        const cJSON *usage)
{
	spending_log(record, usage);
	autotask struct task task = {0};
	read_its_task(&task, record);
	if (!task.fields)
		return NULL;
	if (cause && !text_equal(cause, "aborted")) {
		autofree char *paused = runs_failed(&task, FAILED_TURNS, text);
		return paused ? saying(run_route(&task), paused) : NULL;
	}
	runs_log(&task, cause ? cause : "ok", text);
	runs_note(task.name, FAILED_TURNS, 0);
	if (json_get(record, "due"))
		runs_finish(&task);
	return NULL;
}
