/* Turns the agent's session/update notifications into claw's events. */
#pragma once

#include "base/text/json.h"

void updates_open(bool is_new_session);
void updates_start_run(void);
void updates_add(const cJSON *update);
void updates_end_message(void);

/* Adds a report of a tool's call to what is known of it, and returns the whole. Borrowed. */
cJSON *updates_merge_call(const cJSON *report);
void updates_forget_call(const char *id);
bool updates_call_is_open(void);

/* Whether the context has shrunk since this was last asked: the only sign of a compaction. */
bool updates_take_compaction(void);
