#include "firing.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "gate.h"
#include "reconcile.h"
#include "store/queue/seen.h"
#include "store/stage/outbox.h"
#include "task/heartbeat.h"
#include "task/run_history.h"
#include "task/run_pending.h"
#include "task/run_record.h"

#define ON_TIME_S 65 /* cron starts us once a minute */
#define RETRY_S 5
#define FIRED_TASK_KEPT_S (30 * DAY_S)

struct firing {
	struct task task;
	char *prompt;
	struct run_time when;
	time_t began;
	int lock;
};

static void (*report_end)(const char *name, time_t again);
static time_t watched_from;
static size_t running;

void firing_open(void (*on_end)(const char *name, time_t again), time_t watching_since)
{
	report_end = on_end;
	watched_from = watching_since;
}

size_t firings_running(void)
{
	return running;
}

#define autofiring __attribute__((cleanup(firing_free)))
static void firing_free(struct firing *firing)
{
	close_indirect(&firing->lock);
	task_free(&firing->task);
	free(firing->prompt);
}

/* The runner passes a notice on to its chat, with no turn. */
static void send_notice(cJSON *notice)
{
	if (!notice)
		return;
	json_set_string(notice, "kind", "notice");
	outbox_commit(notice, NULL, NULL);
}

static void report_once(const char *name, const char *error)
{
	long long hash = (long long)(text_hash(error) >> 1);
	if (run_history_get(name, "complaint") == hash)
		return;
	autofree char *line = format("%s: %s", name, error);
	autofree char *block = text_code_block(line);
	autofree char *text = format("A task cannot run until this is mended:\n\n%s", block);
	log_warn("task %s", line);
	send_notice(owner_notice(text));
	run_history_set(name, "complaint", hash);
}

static void end(struct firing *firing, time_t again)
{
	running--;
	report_end(firing->task.name, again);
	firing_free(firing);
	free(firing);
}

static void record_fired(void *context)
{
	struct firing *firing = context;
	const char *name = firing->task.name;
	bool asked_for = !firing->when.due && !task_is_heartbeat(&firing->task);
	bool recorded = asked_for || run_history_set(name, "fired", firing->began);
	if (!recorded)
		log_warn("task %s: cannot note that it fired: %s", name, strerror(errno));
	run_history_set(name, "complaint", 0);
	if (!task_exists(name)) /* a one-off task may have run and been removed already */
		run_history_remove(name);
	end(firing, recorded ? AT_ONCE : calendar_now() + RETRY_S);
}

/* Only the owner is told why a gate on the host failed, as the error may quote the command. */
static void report_failed_gate(const struct task *task, const char *why)
{
	autofree char *block = text_code_block(why);
	autofree char *text = format("The gate of the task `%s` failed:\n\n%s", task->name, block);
	bool on_host = json_get(task->fields, "gate");
	send_notice(on_host ? owner_notice(text) : run_notice(task, text));
	autofree char *paused =
	    task_count_failure(task, FAILED_GATES, on_host ? "its gate failed" : why);
	send_notice(run_notice(task, paused));
}

static void on_gate_result(void *context, enum gate_result result, const char *text)
{
	struct firing *firing = context;
	const struct task *task = &firing->task;
	if (gate_exists(task) && (result == GATE_PASSED || result == GATE_DECLINED))
		run_history_set(task->name, FAILED_GATES, 0);
	if (result == GATE_PASSED) {
		outbox_commit(run_record(task, firing->when, firing->prompt, text), record_fired, firing);
	} else if (result == GATE_DECLINED) {
		run_history_log(task, "skipped", "its gate said no");
		if (firing->when.due)
			task_finish(task);
		record_fired(firing);
	} else if (result == GATE_FAILED) {
		report_failed_gate(task, text);
		record_fired(firing);
	} else {
		end(firing, NEVER);
	}
}

/* Moves `prepared` to the heap, where it lasts until end(). */
static struct firing *begin(struct firing *prepared)
{
	struct firing *firing = xmalloc(sizeof *firing);
	*firing = *prepared;
	*prepared = (struct firing){.lock = -1};
	running++;
	return firing;
}

static void fire(struct firing *firing)
{
	if (gate_exists(&firing->task))
		gate_start(&firing->task, on_gate_result, firing);
	else
		on_gate_result(firing, GATE_PASSED, NULL);
}

/* Reads the task and its prompt, which is NULL if there is nothing to run. Returns any error. */
static char *prepare(struct firing *firing, const char *name)
{
	struct task *task = &firing->task;
	*firing = (struct firing){.began = calendar_now(), .lock = -1};
	char *error = task_read(task, name);
	if (error || !task_is_heartbeat(task)) {
		firing->prompt = xstrdup(json_string(task->fields, "prompt"));
		return error;
	}
	time_t written = 0;
	firing->prompt = heartbeat_prompt(&written);
	if (written > task->since && written <= firing->began)
		task->since = written;
	return firing->prompt ? heartbeat_settings_error() : NULL;
}

static time_t first_unfired(const struct task *task)
{
	return task_next(task, (time_t)run_history_get(task->name, "fired"));
}

/* The last due time that is not after `now`, by bisection. */
static time_t last_due(const struct task *task, time_t first, time_t now)
{
	time_t due = first;
	for (time_t beyond = now; task_next(task, due) <= now;) {
		time_t middle = due + (beyond - due) / 2, next = task_next(task, middle);
		if (next <= now)
			due = next;
		else
			beyond = middle;
	}
	return due;
}

/* One run makes up for any number of missed times. Its id has the last of them. */
static struct run_time run_time_of(const struct task *task, time_t first, time_t now)
{
	time_t due = last_due(task, first, now), wanted = task->at ? task->at : first;
	bool late = due != first || now - wanted > ON_TIME_S || wanted < watched_from;
	if (due != first) {
		autofree char *from = calendar_iso(task->zone, first);
		autofree char *detail = format("one run makes up for all that were due since %s", from);
		run_history_log(task, "missed", detail);
	}
	return (struct run_time){due, late ? wanted : 0};
}

/*
 * Checked before the gate, which may have side effects. The run has been seen already if we crashed
 * between committing it and recording `fired`.
 */
static bool should_skip(const struct firing *firing)
{
	const struct task *task = &firing->task;
	autofree char *id = run_id(task, firing->when.due);
	if (seen_has("run", id))
		return true;
	if (task->at || !run_is_pending(task))
		return false;
	run_history_log(task, "skipped", "the run before it has not ended");
	return true;
}

time_t firing_check(const char *name)
{
	autofiring struct firing firing;
	errno = 0;
	autofree char *error = prepare(&firing, name);
	bool transient = (error || !firing.prompt) && file_error_is_transient(errno);
	struct task *task = &firing.task;
	if (error)
		report_once(name, error);
	if (error || !firing.prompt || json_true(task->fields, "paused"))
		return transient ? firing.began + RETRY_S : NEVER;

	reconcile(task);
	time_t now = firing.began, first = first_unfired(task);
	if (first == NEVER && task->at && now - run_history_get(name, "fired") > FIRED_TASK_KEPT_S &&
	    !run_is_pending(task))
		task_finish(task);
	if (first > now)
		return first;
	if (task_is_heartbeat(task) && !heartbeat_is_active(now))
		return task_next(task, now);
	if (gate_exists(task) && !gate_has_room(task->workspace))
		return AFTER_A_GATE;
	if (run_lacks_settings(task)) {
		log_warn("task %s: waits, as the settings here do not know whoever asked for it", name);
		return NEVER;
	}
	autofree char *bar = run_pause_reason(task);
	if (bar) {
		autofree char *paused = task_pause(task, bar);
		send_notice(owner_notice(paused));
		return NEVER;
	}

	if ((firing.lock = run_history_lock(name)) < 0) {
		if (errno != EBUSY)
			log_warn("task %s: cannot lock it: %s", name, strerror(errno));
		return now + RETRY_S;
	}
	if ((first = first_unfired(task)) > now) /* another tick has just fired it */
		return first;
	firing.when = run_time_of(task, first, now);
	if (should_skip(&firing))
		record_fired(begin(&firing));
	else
		fire(begin(&firing));
	return NEVER;
}

/* Returns NULL, or why the task cannot run now. */
static const char *lock_if_runnable(struct firing *firing)
{
	const struct task *task = &firing->task;
	if (!task->fields)
		return "there is no such task";
	if (!firing->prompt)
		return HEARTBEAT_FILE " is missing, or asks for nothing";
	if ((firing->lock = run_history_lock(task->name)) < 0 && errno != EBUSY)
		return strerror(errno);
	return firing->lock < 0 || run_is_pending(task) ? "the run before it has not ended" : NULL;
}

char *firing_force(const char *name)
{
	autofiring struct firing firing;
	char *error = prepare(&firing, name);
	if (!error && firing.task.fields)
		error = run_pause_reason(&firing.task);
	if (error || (error = xstrdup(lock_if_runnable(&firing))))
		return error;
	fire(begin(&firing));
	return NULL;
}

void firing_heartbeat(void)
{
	autofiring struct firing firing;
	autofree char *error = prepare(&firing, TASK_HEARTBEAT);
	if (error)
		report_once(TASK_HEARTBEAT, error);
	else if (!json_true(firing.task.fields, "paused") && heartbeat_is_active(firing.began) &&
	         !lock_if_runnable(&firing))
		fire(begin(&firing));
}
