/*
 * The reaper is a process in a session of its own. It starts the runtime, and kills whatever is
 * left when that ends. It watches a socket to the monitor, and so cleans up after a kill too.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

#include <sys/types.h>

enum launch_kind {
	LAUNCH_BARE,
	LAUNCH_BWRAP,
	LAUNCH_CONTAINER,
	LAUNCH_SRT,
};

struct launch {
	enum launch_kind kind;
	struct strings argv;
	cJSON *variables;
	struct strings removal; /* the command that removes a container */
	int terminal;           /* if not 0, the pseudo-terminal to use in place of ours */
	int descriptor_3;       /* if not 0, what the runtime gets as that */
};

/* It exits with the command's status. Shut the socket *control to have it end everything. */
pid_t reaper_start(const struct launch *launch, int *control);
