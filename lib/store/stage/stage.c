#include "store/stage/stage.h"

#include "store/queue/seen.h"
#include "store/settings/settings.h"
#include "store/stage/sleep.h"

#include <unistd.h>

struct wiring wiring;

static bool supervised;
static void (*on_finish)(void);

int stage_option(int argc, char **argv, const struct option options[])
{
	for (int option; (option = program_option(argc, argv, options)) != -1;) {
		if (option == 'q')
			wiring.queued = true;
		else if (option == STAGE_NO_KEEP)
			wiring.no_keep = true;
		else if (option == STAGE_ONCE)
			wiring.once = true;
		else if (option == STAGE_STAY)
			wiring.stay = true;
		else
			return option;
	}
	if (optind < argc)
		program_misuse("unexpected argument %s", argv[optind]);
	if (wiring.queued && wiring.no_keep)
		program_misuse("--no-keep is for pipes, and cannot go with -q");
	if ((wiring.once && !wiring.queued) || (wiring.stay && !wiring.once))
		program_misuse("--once needs -q, and --stay needs --once");
	return -1;
}

void stage_on_finish(void (*finish)(void))
{
	on_finish = finish;
}

/* The supervisor holds the other end of stdin. It writes only to ask us to finish. */
static void on_supervisor(void *context, short events)
{
	char byte;
	if (on_finish && read(STDIN_FILENO, &byte, 1) == 1) {
		on_finish();
		return;
	}
	loop_forget(STDIN_FILENO);
	raise(SIGTERM);
}

void stage_start(const char *log_topic, void (*stop)(void))
{
	supervised = getenv("CLAW_SUPERVISED");
	unsetenv("CLAW_SUPERVISED");
	if (supervised) {
		sleep_resume();
		loop_watch(STDIN_FILENO, POLLIN, on_supervisor, NULL);
		loop_unref(STDIN_FILENO);
	}
	loop_on_stop(stop);
	settings_open(log_topic);
	if (!wiring.no_keep)
		seen_require_links();
}

void stage_exit(void)
{
	loop_exit(EX_OK);
}

static void exit_unfinished(void *context)
{
	loop_exit(EX_TEMPFAIL);
}

void stage_exit_within(long long limit)
{
	static struct timer deadline;
	if (!deadline.running)
		timer_start(&deadline, limit, exit_unfinished, NULL);
}

bool stage_supervised(void)
{
	return supervised;
}

void stage_quit(void)
{
	kill(supervised ? getppid() : getpid(), SIGTERM);
}
