/*
 * What the owner wrote for one project must not run in another, even if their chat has moved on
 * with /workspace by the time that it runs or is retried. The record's `sentTo` keeps it there.
 */
#pragma once

#include "access/access.h"
#include "store/stage/item.h"

void pin_record(cJSON *record, const struct grant *grant); /* in memory only */

/* For a /workspace: before it runs, pins on disk what its chat sent earlier and still waits. */
void pin_waiting(const struct item *command);

/* After it has run: what was sent meanwhile follows the chat, which is told what stays behind. */
void pin_move_later(const struct item *command, const char *former);
void pin_tell_of_waiting(const struct item *command, const char *former);
