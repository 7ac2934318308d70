#include "ticker.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "firing.h"
#include "gate.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"
#include "task/heartbeat.h"
#include "task/run_history.h"
#include "task/run_record.h"
#include "task/ticking.h"
#include "task/usage.h"
#include "workspace/workspace.h"

#include <sys/file.h>

#define AT_ONCE 0

/* The files are the truth: this only says when each is worth reading again. */
static struct entry {
	char *name;
	time_t due;
	bool stale;
} * entries;
static size_t entry_count;

static bool watching, stopping, relist, may_release, any_deferred;
static struct timer passing, stand_in;
static int alarm_fd = -1;

static void pass(void *context);

static void pass_soon(void)
{
	timer_start(&passing, 0, pass, NULL);
}

static struct entry *add_entry(const char *name)
{
	if (!(entry_count & (entry_count - 1))) /* full at each power of two */
		entries = xrealloc(entries, (entry_count ? 2 * entry_count : 1) * sizeof *entries);
	entries[entry_count] = (struct entry){xstrdup(name), AT_ONCE, false};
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
	runs_sweep();
}

static void ended(const char *name, time_t again)
{
	if (watching) {
		struct entry *entry = entry_for(name);
		entry->due = again;
		entry->stale = again == AT_ONCE;
	}
	pass_soon();
}

static bool release(const cJSON *record)
{
	if (json_is(record, "source", "heartbeat") && !heartbeat_is_active(calendar_now()))
		return false;
	return outbox_add(record) && outbox_sync();
}

static void rang(void *context)
{
	may_release = true;
	pass_soon();
}

static void alarm_rang(void *context, short events)
{
	platform_alarm_set(alarm_fd, 0);
	rang(NULL);
}

static void sleep_until(time_t due)
{
	if (any_deferred) {
		time_t today = calendar_midnight(calendar_wall(NULL, calendar_now()));
		time_t tomorrow = calendar_instant(NULL, today + DAY_S);
		due = tomorrow < due ? tomorrow : due;
	}
	long long wait = due * SECOND - clock_now();
	if (alarm_fd >= 0)
		platform_alarm_set(alarm_fd, due < NEVER ? due : 0);
	else if (due < NEVER) /* this clock stands still in a suspend, and knows of no change */
		timer_start(&stand_in, wait < MINUTE ? wait : MINUTE, rang, NULL);
	else
		timer_stop(&stand_in);
}

/* Returns when the next is due. A task that will never be is dropped, until its file changes. */
static time_t consider_entries(void)
{
	time_t now = calendar_now(), soonest = NEVER;
	size_t kept = 0;
	for (size_t i = 0; i < entry_count; i++) {
		struct entry *entry = &entries[i];
		if (entry->stale || (watching ? entry->due <= now : entry->due == AT_ONCE) ||
		    (entry->due == AFTER_A_GATE && gate_has_room(WORKSPACE_MAIN))) {
			entry->stale = false;
			entry->due = NEVER;
			time_t due = firing_consider(entry->name);
			entry->due = due == NEVER ? entry->due : due; /* it may have ended already */
		}
		soonest = entry->due < soonest ? entry->due : soonest;
	}
	for (size_t i = 0; i < entry_count; i++) {
		if (entries[i].due == NEVER && !entries[i].stale)
			free(entries[i].name);
		else
			entries[kept++] = entries[i];
	}
	entry_count = kept;
	return soonest;
}

/* The times at which to look again were worked out by the old clock. */
static bool clock_went_back(void)
{
	static time_t latest;
	time_t before = latest;
	return (latest = calendar_now()) < before;
}

static void pass(void *context)
{
	relist |= watching && clock_went_back();
	if (relist && !stopping)
		list_tasks();
	if (may_release && !stopping) {
		spending_release(release);
		any_deferred = watching && spending_deferred();
	}
	relist = may_release = false;
	time_t soonest = stopping ? NEVER : consider_entries();
	run_look_again();
	if (watching && !stopping)
		sleep_until(soonest);
	else if (!firings_under_way())
		outbox_close(EX_OK);
}

static void look_at_all(void *context)
{
	relist = may_release = true;
	pass_soon();
}

static void task_changed(void *context, const char *file, bool finished)
{
	autofree char *name = file ? task_name_of(file) : NULL;
	autofree char *path = home_path("tasks/%s", file ? file : "");
	struct stat status;
	if (!file)
		look_at_all(NULL);
	/* A link is whole when it is made, and is never closed. */
	if (!name || (!finished && (stat(path, &status) || !status.st_size)))
		return;
	entry_for(name)->stale = true;
	pass_soon();
}

static void workspace_changed(void *context, const char *file, bool finished)
{
	if (file && (!finished || strcasecmp(file, HEARTBEAT_FILE) != 0))
		return;
	entry_for(TASK_HEARTBEAT)->stale = true;
	pass_soon();
}

static void deferred_changed(void *context, const char *file, bool finished)
{
	any_deferred = true;
	pass_soon();
}

static void watch(void)
{
	autofree char *presence = home_path(TICK_LOCK);
	autofree char *tasks = home_path("tasks");
	autofree char *deferred = queue_path("deferred");
	autofree char *workspace = workspace_directory(WORKSPACE_MAIN);
	flock(lock_open(presence), LOCK_SH);
	if ((alarm_fd = platform_alarm_open()) >= 0)
		loop_watch(alarm_fd, POLLIN, alarm_rang, NULL);
	workspace_make(WORKSPACE_MAIN);
	watch_directory(tasks, task_changed, NULL);
	watch_directory(deferred, deferred_changed, NULL);
	watch_directory(workspace, workspace_changed, NULL);
	settings_follow(look_at_all);
}

static void stop(void)
{
	stopping = true;
	gates_stop();
	pass_soon();
	stage_exit_within(3 * SECOND);
}

int ticker_run(struct tick tick)
{
	stage_start("heartbeat", stop);
	outbox_open("tick", BOUND_FOR_AGENT);
	outbox_reoffer();
	watching = tick.watch;
	firing_open(ended, watching ? calendar_now() : 0);
	autofree char *pulse = home_path(TICK_LAST);
	autofree char *refusal = tick.forced ? firing_force(tick.forced) : NULL;
	if (refusal)
		die(EX_UNAVAILABLE, "%s: %s", tick.forced, refusal);
	if (tick.beat) {
		spending_release(release);
		firing_beat();
	}
	relist = may_release = !tick.forced && !tick.beat;
	if (watching)
		watch();
	else if (relist)
		file_replace(pulse, "", FILE_FLEETING);
	pass_soon();
	return loop_run();
}
