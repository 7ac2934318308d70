#include "admission.h"

#include "base/log.h"
#include "base/text/text.h"
#include "hold.h"
#include "outcome.h"
#include "plan.h"
#include "store/settings/settings.h"
#include "task/daily_cap.h"
#include "task/run_history.h"
#include "task/run_pending.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

#include <stdio.h>

/* The record's chat only says where the answer goes. But a guest's task must wait for settings. */
static struct grant authorize_unattended(const cJSON *record, const char *workspace)
{
	autofree char *lost = access_lost_channel();
	if (lost)
		return (struct grant){.undecided = true,
		                      .refusal = "the settings have lost their channels"};
	struct grant grant =
	    workspace_is_shared(workspace) ? access_authorize(record) : (struct grant){0};
	if (grant.undecided)
		return grant;
	grant = (struct grant){.role = ROLE_OWNER};
	snprintf(grant.workspace, sizeof grant.workspace, "%s", workspace);
	return grant;
}

struct grant authorize(const cJSON *record)
{
	if (!is_unattended(record))
		return access_authorize(record);
	settings_refresh();
	autofree char *workspace = unattended_workspace(record);
	return authorize_unattended(record, workspace);
}

/* While the message waited, its sender may have been revoked, or its chat bound elsewhere. */
static bool check_grant(struct item *item, const struct grant *grant, const char *workspace)
{
	if (grant->undecided) {
		item_unclaim(item);
		outcome_postpone(item, grant);
	} else if (grant->role == ROLE_STRANGER) {
		outcome_refuse(item, grant);
	} else if (!text_equal(grant->workspace, workspace)) {
		outcome_requeue(item, json_copy(item->record));
	} else {
		return true;
	}
	return false;
}

/* Ends an item with no reply, after sending `notice` if there is one. Returns false. */
static bool drop(struct item *item, cJSON *notice)
{
	send_message(notice);
	item_finish(item, true);
	return false;
}

/* Whether someone asked for this run, with `claw task run` or /retry. */
static bool is_manual_run(const cJSON *record)
{
	return !text_starts(record_id(record), RUN_ID) && !text_starts(record_id(record), DEFERRED_ID);
}

/* If a task of that name still exists, whoever edited it may be counting on the dropped run. */
static cJSON *edited_task_notice(const char *name)
{
	autotask struct task task = {0};
	free(task_read(&task, name));
	if (!task.fields)
		return NULL;
	run_pending_reset();
	bool due_again = task.at && task_next(&task, (time_t)run_history_get(name, "fired")) != NEVER;
	if (due_again || run_is_pending(&task))
		return NULL;
	run_history_log(&task, "skipped", "it was changed while this run waited");
	autofree char *text = format("A run of the task `%s` was dropped, as the task changed while it "
	                             "waited. To run it now, send `/tasks run %s`.",
	                             name, name);
	return run_notice(&task, text);
}

static bool drop_stale_run(struct item *item, bool task_is_broken)
{
	const cJSON *record = item->record;
	log_info("%s: dropped: its task %s", record_id(record),
	         task_is_broken ? "cannot be read" : "was cancelled or changed");
	const char *name = json_text(record, "task");
	autofree char *broken = format("A run of the task `%s` was dropped, as its file could not be "
	                               "read. Once that is mended, send `/tasks run %s`.",
	                               name, name);
	if (task_is_broken)
		return drop(item, owner_notice(broken));
	if (is_manual_run(record))
		return drop(item, record_reply(record, "That task has been cancelled or changed."));
	return drop(item, edited_task_notice(name));
}

static bool check_task(struct item *item, const struct task *task)
{
	autofree char *reason = run_pause_reason(task);
	if (reason) {
		autofree char *paused = task_pause(task, reason);
		return drop(item, owner_notice(paused));
	}
	if (!json_true(task->fields, "paused") || is_manual_run(item->record))
		return true;
	run_history_log(task, "skipped", "it was paused while this run waited");
	if (task->at) /* a one-off task is due again when the pause ends */
		run_history_rewind(task->name, 0);
	return drop(item, NULL);
}

static bool check_daily_cap(struct item *item, const struct task *task, const char *workspace)
{
	const cJSON *record = item->record;
	if (json_get(record, "cut") ||
	    daily_cap_take_turn(record, workspace)) /* a cut turn has counted */
		return true;
	if (!daily_cap_defer(record)) { /* to pass the cap is better than to lose the work */
		log_warn("%s: cannot hold it back: %s", record_id(record), strerror(errno));
		return true;
	}
	autofree char *notice = json_true(record, "deferred") ? NULL : daily_cap_notice();
	log_info("%s: held back by monitoring.daily_turns", record_id(record));
	if (task->fields)
		run_history_log(task, "deferred", "the day's unattended turns are spent");
	return drop(item, owner_notice(notice));
}

static bool admit_unattended(struct item *item, const char *workspace, struct turn_options *options)
{
	const cJSON *record = item->record;
	settings_refresh();
	autotask struct task task = {0}; /* an injected prompt has none */
	bool readable = unattended_read_task(&task, record);
	if (!task.fields && !json_is(record, "source", "inject"))
		return drop_stale_run(item, !readable);
	options->grant = authorize(record);
	return check_grant(item, &options->grant, workspace) &&
	       (!task.fields || check_task(item, &task)) && check_daily_cap(item, &task, workspace);
}

static bool admit_person(struct item *item, const char *workspace, struct turn_options *options)
{
	options->grant = access_authorize(item->record);
	return check_grant(item, &options->grant, workspace) && plan_admit(item, &options->grant);
}

static bool choose_agent(struct item *item, struct turn_options *options)
{
	options->agent = agent_choose(item->record, &options->grant);
	autofree char *mistake = agent_choice_mistake(&options->agent);
	if (mistake) {
		outcome_fail(item, "missing", mistake, NULL, NULL, NULL);
		return false;
	}
	if (json_get(item->record, "model")) /* so that a retry gives it to no other provider */
		json_set_string(item->record, "provider", options->agent.provider);
	return true;
}

bool admit_turn(struct item *item, const char *workspace, struct turn_options *options)
{
	bool admitted = is_unattended(item->record) ? admit_unattended(item, workspace, options)
	                                            : admit_person(item, workspace, options);
	return admitted && choose_agent(item, options) && hold_admit(item, options);
}
