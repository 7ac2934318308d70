/* Every record on disk, wherever it is. */
#pragma once

#include "base/text/buf.h"

struct place {
	const char *queue; /* held/ or outgoing/CHANNEL, incoming, spool/NAME, or as the state */
	const char *state; /* held, waiting, running, sending, offered, deferred, failed or skipped */
	const char *directory;
	struct strings names; /* oldest first */
};

void survey(void (*each)(void *context, const struct place *place), void *context);

/* The same without what is deferred, failed or skipped. */
void survey_under_way(void (*each)(void *context, const struct place *place), void *context);
