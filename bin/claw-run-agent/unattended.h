/* The result of a task, a heartbeat or an injected prompt. The caller frees what these return. */
#pragma once

#include "store/record/record.h"

/*
 * The text for the chat, or NULL if the agent has nothing to tell. `text` and `last` are from the
 * driver's `done` event. With a NULL `last`, `text` is a preview of an unfinished answer.
 */
char *unattended_answer(const cJSON *record, const char *text, const char *last);

/* Logs the result in its task's history. Returns a notice if that pauses the task, or NULL. */
cJSON *unattended_log_result(const cJSON *record, const char *error, const char *text);
