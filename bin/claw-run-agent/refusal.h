/* Makes a hold when an agent refuses a turn, and removes it when the agent answers again. */
#pragma once

#include "access/access.h"

/* The agent of a turn that has ended. */
struct tried_agent {
	const struct grant *grant;
	const char *provider, *model;
	bool is_fallback;
};

/* Returns the hold that a `failed` event has begun, or NULL if it is no refusal. Caller frees. */
cJSON *refusal_note(struct tried_agent agent, const cJSON *event);

void refusal_end(struct tried_agent agent); /* as it has answered */
