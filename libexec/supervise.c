/* Keeps claw's stages running, and wakes those that sleep. Each argument is a stage's command. */
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/seen.h"
#include "store/settings/environment.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "store/stage/sleeper.h"
#include "store/stage/supervisor.h"

#include <sys/file.h>
#include <unistd.h>

#define STABLE_AFTER (30 * SECOND)
#define STAGE_GRACE (15 * SECOND)
#define WAKES_WITHIN (5 * SECOND)

static const char usage[] = "usage: supervise STAGE...\n"
                            "       supervise --stop\n"
                            "Restart each stage that dies. They are stopped in the order given.\n";

struct stage {
	struct strings argv;
	struct child *child;
	int socket; /* to the child */
	struct sleeper *asleep;
	bool was_woken;
	long long started_at;
	int failures;
	bool misconfigured;
	bool settings_changed; /* since it started, so it may have refused the older ones */
	struct timer restart;
};

static struct stage *stages;
static int stage_count;
static bool stopping, restarting;
static struct stage *finishing; /* the one that a restart waits for */

static void start(void *context);

static void wake(void *context, short events)
{
	start(context);
}

static void drop_sleeper(struct stage *stage)
{
	loop_forget(stage->asleep->fds.events);
	loop_forget(stage->asleep->fds.alarm);
	sleeper_free(stage->asleep);
	stage->asleep = NULL;
}

/* False if it has stopped. */
static bool ask_to_stop(struct stage *stage)
{
	/* The sender may have a last notice from the runner to send. */
	if (stage->asleep &&
	    poll(&(struct pollfd){.fd = stage->asleep->fds.events, .events = POLLIN}, 1, 0))
		start(stage);
	if (stage->asleep)
		drop_sleeper(stage);
	if (!stage->child)
		return false;
	if (stage->was_woken) { /* it may not catch TERM yet, but will stop at the end of its stdin */
		writer_close(&stage->child->input);
		child_end_after(stage->child, WAKES_WITHIN);
	} else {
		child_end(stage->child);
	}
	return true;
}

static void stop_next(void)
{
	stopping = true;
	for (int i = 0; i < stage_count; i++)
		if (ask_to_stop(&stages[i]))
			return;
	log_info("stopped");
	loop_exit(EX_OK);
}

static void stop(void)
{
	restarting = false;
	stop_next();
}

/* Lets the runner's turns end, and then the tasks' gates. The other stages run on meanwhile. */
static void finish_next(void)
{
	static const char *const in_order[] = {"claw-run-agent", "claw-tick"};
	for (size_t n = 0; n < COUNT(in_order); n++) {
		for (int i = 0; i < stage_count; i++) {
			if (!text_equal(stages[i].argv.items[0], in_order[n]))
				continue;
			if (stages[i].asleep) /* it has finished, and must not wake to begin more */
				drop_sleeper(&stages[i]);
			if (stages[i].child) {
				finishing = &stages[i];
				writer_line(&finishing->child->input, "");
				return;
			}
		}
	}
	stop_next();
}

static void state_changed(void *context, const char *name, bool finished)
{
	autofree char *request = home_path(RESTART_REQUEST);
	if (stopping || restarting || !file_exists(request))
		return;
	restarting = true;
	finish_next();
	log_info("a restart was asked for");
}

static void restart_later(struct stage *stage, const char *why)
{
	if (clock_steady() - stage->started_at > STABLE_AFTER)
		stage->failures = 0;
	long long delay = clock_backoff(++stage->failures, 100, MINUTE);
	log_warn("%s: %s; starting it again in %.1f s", stage->argv.items[0], why,
	         (double)delay / SECOND);
	timer_start(&stage->restart, delay, start, stage);
}

static void exited(void *context, struct child *child)
{
	struct stage *stage = context;
	autofree char *failure = child_failure(child);
	stage->child = NULL;
	stage->misconfigured = child->status == EX_CONFIG && !stage->settings_changed;
	stage->asleep = sleeper_receive(stage->socket);
	close(stage->socket);
	if (stage->asleep) {
		loop_watch(stage->asleep->fds.events, POLLIN, wake, stage);
		loop_watch(stage->asleep->fds.alarm, POLLIN, wake, stage);
	}
	if (stopping)
		stop_next();
	else if (stage == finishing)
		finish_next();
	else if (stage->misconfigured)
		log_warn("%s cannot work with these settings, and stays down until they change",
		         stage->argv.items[0]);
	else if (!stage->asleep)
		restart_later(stage, failure);
}

static bool spawn(struct stage *stage)
{
	int ends[2];
	if (!sleeper_socket_open(ends))
		return false;
	autoclose int its_end = ends[1];
	stage->socket = ends[0];
	stage->was_woken = stage->asleep && sleeper_send(stage->socket, stage->asleep);
	stage->child =
	    child_start(&(struct child_plan){.argv = stage->argv.items,
	                                     .variables = (char *[]){"CLAW_SUPERVISED=1", NULL},
	                                     .keep_fd = its_end,
	                                     .shares_output = true,
	                                     .grace = STAGE_GRACE,
	                                     .exited = exited,
	                                     .context = stage});
	if (!stage->child)
		close_indirect(&stage->socket);
	return stage->child;
}

static void start(void *context)
{
	struct stage *stage = context;
	if (stopping && !stage->asleep)
		return;
	stage->started_at = clock_steady();
	stage->misconfigured = stage->settings_changed = false;
	if (!spawn(stage))
		restart_later(stage, strerror(errno));
	if (stage->asleep)
		drop_sleeper(stage);
}

static void home_changed(void *context, const char *name, bool finished)
{
	if (!finished || (name && !text_equal(name, SETTINGS_FILE)))
		return;
	for (int i = 0; i < stage_count; i++) {
		stages[i].settings_changed = true;
		if (stages[i].misconfigured)
			start(&stages[i]);
	}
}

static int stop_supervisor(const char *path, int lock)
{
	for (int tries = 0; !lock_peek(lock); tries++) {
		if (supervisor_tell_to_stop())
			return flock(lock, LOCK_SH) ? EX_OSERR : EX_OK;
		if (tries == 100)
			die(EX_NOPERM, "cannot signal the process that holds %s", path);
		poll(NULL, 0, 10); /* it is about to write its pid */
	}
	return EX_OK;
}

/* In this process, so that tmux or a service manager goes on watching it. */
static _Noreturn void run_again(struct strings *kept_variables)
{
	environment_list(kept_variables);
	for (size_t i = 0; i < kept_variables->count; i++)
		if (!text_equal(kept_variables->items[i], "PATH"))
			unsetenv(kept_variables->items[i]); /* what is kept now takes its place */
	char *claw = program_path("bin/claw");
	execl(claw, claw, "run", (char *)NULL);
	die(EX_OSERR, "cannot run %s: %s", claw, strerror(errno));
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	bool only_stop =
	    program_option(argc, argv, (struct option[]){{"stop", no_argument, NULL, 's'}, {0}}) == 's';
	home_open("daemon");
	autofree char *path = supervisor_path();
	int lock = lock_open(path);
	if (lock < 0)
		die(EX_TEMPFAIL, "cannot open %s: %s", path, strerror(errno));
	if (only_stop)
		return stop_supervisor(path, lock);
	if (!lock_try(lock))
		die(EX_TEMPFAIL, "already running");
	autofree char *request = home_path(RESTART_REQUEST), *state = home_path("state");
	unlink(request);
	seen_require_links();
	loop_on_stop(stop);
	autofree char *pid = format("%ld\n", (long)getpid());
	if (ftruncate(lock, 0) || !fd_write(lock, pid, strlen(pid)))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));

	autostrings struct strings kept_variables = {0};
	environment_list(&kept_variables);
	setenv("CLAW_RUNNING_IN", home_directory(), 1); /* for `claw restart` */
	stage_count = argc - optind;
	stages = xcalloc((size_t)stage_count * sizeof *stages);
	watch_directory(home_directory(), home_changed, NULL);
	for (int i = 0; i < stage_count; i++) {
		strings_split(&stages[i].argv, argv[optind + i], " ");
		start(&stages[i]);
	}
	log_info("started");
	watch_directory(state, state_changed, NULL);
	state_changed(NULL, NULL, true);
	int status = loop_run();
	if (restarting)
		run_again(&kept_variables);
	return ftruncate(lock, 0) ? EX_IOERR : status;
}
