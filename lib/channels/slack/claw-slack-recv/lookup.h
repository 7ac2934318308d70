/* Asks Slack for what a message only refers to: names, and what came earlier in its thread. */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

/*
 * Added to the message: {root, skipped, replies}, of what the agent has not seen. `root` is the
 * thread's first message, or null if it cannot be had. `skipped` counts the replies left out.
 */
#define LOOKUP_EARLIER "claw_earlier"

bool lookup_is_needed(const char *chat, const cJSON *message);

/* Asks for one thing, and calls `done`, after a failure too. The message must last until then. */
void lookup_start(const char *chat, cJSON *message, callback *done, void *context);
