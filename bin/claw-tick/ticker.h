/* claw-tick: looks at every task, once or whenever one may have come due. */
#pragma once

#include <stdbool.h>

struct tick {
	bool watch, beat;
	const char *forced; /* the one task to run now, or NULL */
};

int ticker_run(struct tick tick); /* the exit status */
