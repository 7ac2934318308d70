/* Tells senders that their message waits for its turn. */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

/* Progress records, which go out unless the turn starts within a second. Starts as {0}. */
struct wait_notices {
	cJSON *pending;
	struct timer timer;
};

void wait_notices_add(struct wait_notices *notices, const cJSON *record);
void wait_notices_remove(struct wait_notices *notices, const cJSON *record);
void wait_notices_free(struct wait_notices *notices);

/* If `claw resume --terminal` holds the workspace, tells the sender so, and how to end that. */
void explain_terminal_wait(const char *workspace, const cJSON *record);
