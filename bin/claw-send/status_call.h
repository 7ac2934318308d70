/* One call that is no part of a reply. A rate limit that it meets binds the whole chat. */
#pragma once

#include "channel/channel.h"

struct errand {
	enum action_kind kind;
	const cJSON *route; /* copied, like `target` */
	const char *target;
	cJSON *part;                                                   /* taken over */
	void (*done)(void *context, const struct call_result *result); /* optional; may run at once */
	void *context;
};

void errand_run(struct errand errand);
bool errands_running(void);
