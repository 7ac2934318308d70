/* Asks Slack for what a message only refers to: names, and the first message of its thread. */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

#define LOOKUP_ROOT "claw_root" /* added to the message; JSON's null if it cannot be had */

bool lookup_is_needed(const char *chat, const cJSON *message);

/* Asks for one thing, and calls `done`, after a failure too. The message must last until then. */
void lookup_start(const char *chat, cJSON *message, callback *done, void *context);
