/*
 * Hands each chat's messages to the intake, in order. A new gateway session replays nothing, so
 * missed messages are fetched from the REST API, and meanwhile that chat's live messages wait.
 */
#pragma once

#include "base/process/loop.h"
#include "base/text/json.h"

void backlog_open(callback *emptied);
bool backlog_is_empty(void);

void backlog_add(const cJSON *message); /* a live one, from the gateway */

/* These fetch the messages after the chat's cursor. */
void backlog_catch_up_direct(const char *user);
void backlog_catch_up_channel(const cJSON *channel, const char *server);
