#include "reconcile.h"

#include "base/file/descriptor.h"
#include "base/log.h"
#include "base/text/text.h"
#include "task/run_history.h"

#include <errno.h>

#define SETBACK_IGNORED_S 60
#define SETBACK_IGNORED_DAILY_S (3 * HOUR_S) /* so that a run at a time of day is not repeated */

static void restart_interval(struct task *task, time_t now)
{
	autoclose int lock = tasks_lock();
	autotask struct task current = {0};
	free(task_read(&current, task->name));
	task->since = current.since = now;
	if (current.fields && !current.at && !task_save(&current))
		log_warn("cannot save the task %s: %s", task->name, strerror(errno));
}

static void check_clock(struct task *task)
{
	/* The clock has shown `fired`, and `since` too unless that was set in the future. */
	time_t shown = (time_t)run_history_get(task->name, "fired"), now = calendar_now();
	if (task->since > shown && task->since <= task->written + 1)
		shown = task->since;
	bool by_time_of_day = json_get(task->fields, "cron") && !cron_is_hourly(&task->cron);
	if (shown - now <= (by_time_of_day ? SETBACK_IGNORED_DAILY_S : SETBACK_IGNORED_S))
		return;
	log_info("task %s: the clock was set back, so it goes on from now", task->name);
	if (task->since <= shown && (task->every || task->since > now))
		restart_interval(task, now);
	run_history_rewind(task->name, now);
}

/* Without this, a schedule that is edited by hand would seem to have missed runs since `since`. */
static void check_schedule(const struct task *task)
{
	autofree char *times = format("%s %lld %s", json_text(task->fields, "cron"),
	                              (long long)task->every, json_text(task->fields, "tz"));
	long long hash = (long long)(text_hash(times) >> 1),
	          known = run_history_get(task->name, "schedule");
	if (hash == known)
		return;
	if (known && task->written > run_history_get(task->name, "fired"))
		run_history_set(task->name, "fired", task->written);
	run_history_set(task->name, "schedule", hash);
}

void reconcile(struct task *task)
{
	if (task->at)
		return;
	if (json_get(task->fields, "since"))
		check_schedule(task);
	check_clock(task);
}
