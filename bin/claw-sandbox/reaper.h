/*
 * A process in a session of its own that starts the runtime, and sees that nothing outlives it.
 * Its only tie to the keeper is a socket, so it does its job even when the keeper gets KILL.
 */
#pragma once

#include "base/text/buf.h"

#include <sys/types.h>

enum launch_kind {
	LAUNCH_BARE,
	LAUNCH_BWRAP,
	LAUNCH_CONTAINER,
};

struct launch {
	enum launch_kind kind;
	struct strings argv, variables;
	struct strings removal; /* the command that removes a container */
	int terminal;           /* if not 0, takes the place of our own */
};

/* The warden exits with the command's status. Shutting *lifeline tells it to end everything. */
pid_t warden_start(const struct launch *launch, int *lifeline);
