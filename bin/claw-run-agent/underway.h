/* What is known of a turn while it lasts. */
#pragma once

#include "access/access.h"
#include "driver_process.h"
#include "outcome.h"
#include "progress.h"

enum stop {
	STOP_NONE,
	STOP_ABORT,
	STOP_DEADLINE,
	STOP_SHUTDOWN,
};

/* What a workspace's turns have in common, one after another. */
struct seat {
	struct warm warm;
	struct turn *turn;    /* or NULL */
	size_t waiting_count; /* of the messages behind it */
	struct then vacated;
};

struct turn {
	struct seat *seat;
	struct item *item;
	struct grant grant;
	cJSON *prompt, *facts;
	struct session session;
	bool isolated, prompted, session_lost, over;
	enum stop stop;
	struct items aborts, steers; /* the commands that wait to be confirmed */
	struct progress progress;
	struct timer deadline;
};
