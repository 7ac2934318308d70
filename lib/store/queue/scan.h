/* Visits every directory that holds records. */
#pragma once

#include "base/text/buf.h"

struct place {
	const char *queue; /* its path under queue/, such as incoming or spool/NAME */
	const char *state; /* held, waiting, running, sending, offered, deferred, failed or skipped */
	const char *directory;
	bool for_agent, for_chat; /* it is the input of a runner, or of a sender, in either wiring */
	struct strings names;     /* of its records, oldest first */
};

typedef void place_fn(void *context, const struct place *place);

void queue_scan(place_fn *each, void *context);
void queue_scan_active(place_fn *each, void *context); /* but not deferred, failed or skipped */
