/* Checks every task, once or whenever one may have come due. firing.c fires those that are. */
#include "access/access.h"
#include "base/file/file.h"
#include "base/file/watch.h"
#include "base/process/alarm.h"
#include "base/text/text.h"
#include "firing.h"
#include "gate.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "store/stage/outbox.h"
#include "store/stage/sleep.h"
#include "store/stage/stage.h"
#include "task/daily_cap.h"
#include "task/heartbeat.h"
#include "task/run_history.h"
#include "task/run_pending.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

#include <sys/file.h>

static const char usage[] =
    "usage: claw-tick [-q | --no-keep] [--watch | --heartbeat | --run TASK]\n"
    "Print a record for each task or heartbeat that is due, and exit.\n\n"
    "  -q, --queue  write to queue/incoming, not to stdout\n"
    "  --no-keep    keep no copy on disk\n"
    "  -w, --watch  stay, and sleep until the next one is due\n"
    "  --heartbeat  fire only the heartbeat, whatever its interval\n"
    "  --run TASK   fire only that task, whatever its time\n";

enum {
	HEARTBEAT = 0x200,
	RUN,
};

/* When to check each task next. The tasks themselves are read from their files at each check. */
static struct entry {
	char *name;
	time_t due;
} * entries;
static size_t entry_count;

static bool watching, stopping;
static bool must_list, must_release; /* in the next pass: all tasks, and the deferred records */
static bool any_deferred;

static void pass(void *context);

static void pass_soon(void)
{
	static struct timer timer;
	timer_start(&timer, 0, pass, NULL);
}

static struct entry *add_entry(const char *name)
{
	if (!(entry_count & (entry_count - 1))) /* full at each power of two */
		entries = xrealloc(entries, (entry_count ? 2 * entry_count : 1) * sizeof *entries);
	entries[entry_count] = (struct entry){xstrdup(name), AT_ONCE};
	return &entries[entry_count++];
}

static struct entry *entry_for(const char *name)
{
	for (size_t i = 0; i < entry_count; i++)
		if (text_equal(entries[i].name, name))
			return &entries[i];
	return add_entry(name);
}

static void list_tasks(void)
{
	autostrings struct strings names = {0};
	task_names(&names);
	while (entry_count)
		free(entries[--entry_count].name);
	for (size_t i = 0; i < names.count; i++)
		add_entry(names.items[i]);
	run_history_sweep();
}

static void check_again(const char *name, time_t again)
{
	if (watching)
		entry_for(name)->due = again;
	pass_soon();
}

static bool release(const cJSON *record)
{
	if (json_is(record, "source", "heartbeat") && !heartbeat_is_active(calendar_now()))
		return false;
	return outbox_add(record) && outbox_sync();
}

static void wake_up(void *context)
{
	must_release = true;
	pass_soon();
}

static void sleep_until(time_t due)
{
	if (any_deferred) {
		time_t today = calendar_midnight(calendar_wall(NULL, calendar_now()));
		time_t tomorrow = calendar_instant(NULL, today + DAY_S);
		due = tomorrow < due ? tomorrow : due;
	}
	alarm_set(due < NEVER ? due * SECOND : 0, wake_up);
}

/* Returns when the next is due. A task that never will be is dropped, until its file changes. */
static time_t check_entries(void)
{
	time_t now = calendar_now(), soonest = NEVER;
	size_t kept = 0;
	for (size_t i = 0; i < entry_count; i++) {
		struct entry *entry = &entries[i];
		if (entry->due <= (watching ? now : AT_ONCE) ||
		    (entry->due == AFTER_A_GATE && gate_has_room(WORKSPACE_MAIN))) {
			entry->due = NEVER;
			time_t due = firing_check(entry->name);
			entry->due = due == NEVER ? entry->due : due; /* check_again may have set it already */
		}
		soonest = entry->due < soonest ? entry->due : soonest;
	}
	for (size_t i = 0; i < entry_count; i++) {
		if (entries[i].due == NEVER)
			free(entries[i].name);
		else
			entries[kept++] = entries[i];
	}
	entry_count = kept;
	return soonest;
}

/* After the clock is set back, every entry's `due` must be worked out again. */
static bool clock_went_back(void)
{
	static time_t latest;
	time_t before = latest;
	return (latest = calendar_now()) < before;
}

/* Runs after every event. Without --watch, it ends the program once no task is being fired. */
static void pass(void *context)
{
	must_list |= watching && clock_went_back();
	if (must_list && !stopping)
		list_tasks();
	if (must_release && !stopping) {
		daily_cap_release(release);
		any_deferred = watching && daily_cap_deferred_count();
	}
	must_list = must_release = false;
	time_t soonest = stopping ? NEVER : check_entries();
	run_pending_reset();
	if (watching && !stopping)
		sleep_until(soonest);
	else if (!firings_running())
		outbox_close(EX_OK);
}

static void check_all(void *context)
{
	must_list = must_release = true;
	pass_soon();
}

static void on_task_changed(void *context, const char *file, bool finished)
{
	autofree char *name = file ? task_name_of(file) : NULL;
	autofree char *path = home_path("tasks/%s", file ? file : "");
	struct stat status;
	if (!file)
		check_all(NULL);
	/* A new link is never closed, so it is never `finished`. But it has content from the start. */
	if (name && (finished || (stat(path, &status) == 0 && status.st_size)))
		check_again(name, AT_ONCE);
}

static void on_workspace_changed(void *context, const char *file, bool finished)
{
	if (!file || (finished && strcasecmp(file, HEARTBEAT_FILE) == 0))
		check_again(TASK_HEARTBEAT, AT_ONCE);
}

static void on_deferred_changed(void *context, const char *file, bool finished)
{
	any_deferred = true;
	pass_soon();
}

static bool may_sleep(void)
{
	return !firings_running();
}

static void watch(void)
{
	autofree char *lock = home_path(TICK_LOCK);
	autofree char *tasks = home_path("tasks");
	autofree char *deferred = queue_path("deferred");
	autofree char *workspace = workspace_directory(WORKSPACE_MAIN);
	flock(sleep_lock_open(lock), LOCK_SH);
	workspace_make(WORKSPACE_MAIN);
	watch_directory(tasks, on_task_changed, NULL);
	watch_directory(deferred, on_deferred_changed, NULL);
	watch_directory(workspace, on_workspace_changed, NULL);
	settings_follow(check_all);
	sleep_when_idle(may_sleep);
}

static void finish(void)
{
	stopping = true;
	pass_soon();
}

static void on_stop(void)
{
	finish();
	gates_stop();
	stage_exit_within(3 * SECOND);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"watch", no_argument, NULL, 'w'},
	                                        {"heartbeat", no_argument, NULL, HEARTBEAT},
	                                        {"run", required_argument, NULL, RUN},
	                                        {0}};
	program_start(argv, usage);
	int mode = stage_option(argc, argv, options);
	const char *task = optarg;
	if (mode != -1 && stage_option(argc, argv, options) != -1)
		program_misuse("give only one of --watch, --heartbeat and --run");
	stage_start("heartbeat", on_stop);
	stage_on_finish(finish);
	outbox_open("tick", BOUND_FOR_AGENT);
	outbox_reoffer();
	watching = mode == 'w';
	firing_open(check_again, watching && !sleep_was_resumed() ? calendar_now() : 0);
	if (mode == RUN) {
		autofree char *error = firing_force(task);
		if (error)
			die(EX_UNAVAILABLE, "%s: %s", task, error);
	} else if (mode == HEARTBEAT) {
		daily_cap_release(release);
		firing_heartbeat();
	} else if (watching) {
		watch();
	} else {
		autofree char *last = home_path(TICK_LAST);
		file_replace(last, "", FILE_UNSYNCED);
	}
	must_list = must_release = mode != RUN && mode != HEARTBEAT;
	pass_soon();
	return loop_run();
}
