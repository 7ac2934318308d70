/*
 * Brings each chat's messages to the intake in order. A new session replays nothing, so what was
 * missed is fetched, and a chat's live messages wait behind its own fetch and no other.
 */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

void backlog_open(callback *emptied);
bool backlog_is_empty(void);

void backlog_add(const cJSON *message); /* a live one */

/* These fetch what the cursor has not seen. */
void backlog_read_direct(const char *user);
void backlog_read_channel(const cJSON *channel, const char *server);
