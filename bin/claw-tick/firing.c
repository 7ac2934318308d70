#include "firing.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "gate.h"
#include "store/queue/seen.h"
#include "store/stage/outbox.h"
#include "task/heartbeat.h"
#include "task/run_history.h"
#include "task/run_record.h"

#define ON_TIME_S 65 /* cron looks once a minute */
#define RETRY_S 5
#define SPENT_TASK_KEPT_S (30 * DAY_S)

struct firing {
	struct task task;
	char *prompt;
	struct occasion occasion;
	time_t began;
	int lock;
};

static void (*tell_ended)(const char *name, time_t again);
static time_t watched_from;
static size_t under_way;

void firing_open(void (*ended)(const char *name, time_t again), time_t watching_since)
{
	tell_ended = ended;
	watched_from = watching_since;
}

size_t firings_under_way(void)
{
	return under_way;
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

static void complain_once(const char *name, const char *mistake)
{
	long long gist = (long long)(text_hash(mistake) >> 1);
	if (runs_recall(name, "complaint") == gist)
		return;
	autofree char *line = format("%s: %s", name, mistake);
	autofree char *block = text_code_block(line);
	autofree char *text = format("A task cannot run until this is mended:\n\n%s", block);
	log_warn("task %s", line);
	send_notice(owner_notice(text));
	runs_note(name, "complaint", gist);
}

static void end(struct firing *firing, time_t again)
{
	under_way--;
	tell_ended(firing->task.name, again);
	firing_free(firing);
	free(firing);
}

static void note_fired(void *context)
{
	struct firing *firing = context;
	const char *name = firing->task.name;
	bool asked_for = !firing->occasion.due && !task_is_heartbeat(&firing->task);
	bool noted = asked_for || runs_note(name, "fired", firing->began);
	if (!noted)
		log_warn("task %s: cannot note that it fired: %s", name, strerror(errno));
	runs_note(name, "complaint", 0);
	if (!task_exists(name)) /* it is over already */
		runs_forget(name);
	end(firing, noted ? 0 : calendar_now() + RETRY_S);
}

/* Only the owner hears what a gate on the host said, as that may quote it. */
static void report_broken_gate(const struct task *task, const char *why)
{
	autofree char *block = text_code_block(why);
	autofree char *text = format("The gate of the task `%s` failed:\n\n%s", task->name, block);
	bool on_host = json_get(task->fields, "gate");
	send_notice(on_host ? owner_notice(text) : run_notice(task, text));
	autofree char *paused = runs_failed(task, FAILED_GATES, on_host ? "its gate failed" : why);
	send_notice(run_notice(task, paused));
}

static void decided(void *context, enum gate_verdict verdict, const char *text)
{
	struct firing *firing = context;
	const struct task *task = &firing->task;
	if (gate_exists(task) && (verdict == GATE_OPEN || verdict == GATE_SHUT))
		runs_note(task->name, FAILED_GATES, 0);
	if (verdict == GATE_OPEN) {
		outbox_commit(run_record(task, firing->occasion, firing->prompt, text), note_fired, firing);
	} else if (verdict == GATE_SHUT) {
		runs_log(task, "skipped", "its gate said no");
		if (firing->occasion.due)
			runs_finish(task);
		note_fired(firing);
	} else if (verdict == GATE_BROKEN) {
		report_broken_gate(task, text);
		note_fired(firing);
	} else {
		end(firing, NEVER);
	}
}

/* Leaves `prepared` empty. */
static struct firing *begin(struct firing *prepared)
{
	struct firing *firing = xmalloc(sizeof *firing);
	*firing = *prepared;
	*prepared = (struct firing){.lock = -1};
	under_way++;
	return firing;
}

static void fire(struct firing *firing)
{
	if (gate_exists(&firing->task))
		gate_start(&firing->task, decided, firing);
	else
		decided(firing, GATE_OPEN, NULL);
}

/* Without a prompt afterwards, there is nothing to run. Returns NULL, or the mistake to free. */
static char *prepare(struct firing *firing, const char *name)
{
	struct task *task = &firing->task;
	*firing = (struct firing){.began = calendar_now(), .lock = -1};
	char *mistake = task_read(task, name);
	if (mistake || !task_is_heartbeat(task)) {
		firing->prompt = xstrdup(json_string(task->fields, "prompt"));
		return mistake;
	}
	time_t written = 0;
	firing->prompt = heartbeat_prompt(&written);
	if (written > task->since && written <= firing->began)
		task->since = written;
	return firing->prompt ? heartbeat_mistake() : NULL;
}

static time_t first_unfired(const struct task *task)
{
	return task_next(task, (time_t)runs_recall(task->name, "fired"));
}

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

/* However many times were missed there is one run, named by the last of them. */
static struct occasion occasion_of(const struct task *task, time_t first, time_t now)
{
	time_t due = last_due(task, first, now), wanted = task->at ? task->at : first;
	bool late = due != first || now - wanted > ON_TIME_S || wanted < watched_from;
	if (due != first) {
		autofree char *from = calendar_iso(task->zone, first);
		autofree char *detail = format("one run makes up for all that were due since %s", from);
		runs_log(task, "missed", detail);
	}
	return (struct occasion){due, late ? wanted : 0};
}

/* Before the gate, which may have effects: a crash may have come between commit and note. */
static bool is_needless(const struct firing *firing)
{
	const struct task *task = &firing->task;
	autofree char *id = run_id(task, firing->occasion.due);
	if (seen_has("run", id))
		return true;
	if (task->at || !run_is_pending(task))
		return false;
	runs_log(task, "skipped", "the run before it has not ended");
	return true;
}

time_t firing_consider(const char *name)
{
	autofiring struct firing firing;
	errno = 0;
	autofree char *mistake = prepare(&firing, name);
	bool may_pass = (mistake || !firing.prompt) && file_error_may_pass(errno);
	struct task *task = &firing.task;
	if (mistake)
		complain_once(name, mistake);
	if (mistake || !firing.prompt || json_true(task->fields, "paused"))
		return may_pass ? firing.began + RETRY_S : NEVER;

	runs_follow_changes(task);
	time_t now = firing.began, first = first_unfired(task);
	if (first == NEVER && task->at && now - runs_recall(name, "fired") > SPENT_TASK_KEPT_S &&
	    !run_is_pending(task))
		runs_finish(task);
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
		autofree char *paused = runs_pause(task, bar);
		send_notice(owner_notice(paused));
		return NEVER;
	}

	if ((firing.lock = runs_lock(name)) < 0) {
		if (errno != EBUSY)
			log_warn("task %s: cannot lock it: %s", name, strerror(errno));
		return now + RETRY_S;
	}
	if ((first = first_unfired(task)) > now) /* another tick has just fired it */
		return first;
	firing.occasion = occasion_of(task, first, now);
	if (is_needless(&firing))
		note_fired(begin(&firing));
	else
		fire(begin(&firing));
	return NEVER;
}

static const char *obstacle(struct firing *firing)
{
	const struct task *task = &firing->task;
	if (!task->fields)
		return "there is no such task";
	if (!firing->prompt)
		return HEARTBEAT_FILE " is missing, or asks for nothing";
	if ((firing->lock = runs_lock(task->name)) < 0 && errno != EBUSY)
		return strerror(errno);
	return firing->lock < 0 || run_is_pending(task) ? "the run before it has not ended" : NULL;
}

char *firing_force(const char *name)
{
	autofiring struct firing firing;
	char *mistake = prepare(&firing, name);
	if (!mistake && firing.task.fields)
		mistake = run_pause_reason(&firing.task);
	if (mistake || (mistake = xstrdup(obstacle(&firing))))
		return mistake;
	fire(begin(&firing));
	return NULL;
}

void firing_beat(void)
{
	autofiring struct firing firing;
	autofree char *mistake = prepare(&firing, TASK_HEARTBEAT);
	if (mistake)
		complain_once(TASK_HEARTBEAT, mistake);
	else if (!json_true(firing.task.fields, "paused") && heartbeat_is_active(firing.began) &&
	         !obstacle(&firing))
		fire(begin(&firing));
}
