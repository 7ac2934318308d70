/* What all stages share: the options that choose queues or pipes, and how a stage is stopped. */
#pragma once

#include "base/process/program.h"

struct wiring {
	bool queued;  /* -q: the queues, not stdin and stdout */
	bool no_keep; /* a plain filter that leaves nothing on disk */
	bool once;    /* with -q: exit when nothing waits */
	bool stay;    /* with --once: but not before stdin ends */
};

extern struct wiring wiring;

enum {
	STAGE_NO_KEEP = 0x100,
	STAGE_ONCE,
	STAGE_STAY,
};

/* clang-format off */
#define PRODUCER_OPTIONS {"queue", no_argument, NULL, 'q'}, {"no-keep", no_argument, NULL, STAGE_NO_KEEP}
#define CONSUMER_OPTIONS PRODUCER_OPTIONS, {"once", no_argument, NULL, STAGE_ONCE}, {"stay", no_argument, NULL, STAGE_STAY}
/* clang-format on */

/* Like program_option, but it stores the options above in `wiring`, and allows no operand. */
int stage_option(int argc, char **argv, const struct option options[]);

/* Opens the settings. `stop` is called on TERM, INT and HUP, and if our supervisor dies. */
void stage_start(const char *log_topic, void (*stop)(void));
void stage_exit(void); /* a `stop` for a stage that can exit at once */

/* Before a restart, `finish` is called. The stage then starts no more work, and exits when idle. */
void stage_on_finish(void (*finish)(void));

void stage_exit_within(long long limit); /* for any other `stop`: exits 75 if it takes longer */
void stage_quit(void);                   /* stops us, and every stage under the same supervisor */
bool stage_supervised(void);
