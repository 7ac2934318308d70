/*
 * A call that shows progress (typing, a reaction, a preview) or removes it. It is tried once. If a
 * preview meets a rate limit, the whole chat waits. Typing and reactions have limits of their own.
 */
#pragma once

#include "channel/channel.h"

struct status_call {
	enum action_kind kind;
	const cJSON *route; /* copied, like `target` */
	const char *target;
	cJSON *part, *buttons;                                         /* freed by the call */
	void (*done)(void *context, const struct call_result *result); /* optional; may run at once */
	void *context;
};

void status_call_start(struct status_call request);
bool status_calls_running(void);
