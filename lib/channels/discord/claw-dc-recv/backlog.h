/*
 * Hands each chat's messages to the intake, in order. A new gateway session replays nothing, so
 * missed messages are fetched from the REST API, and meanwhile that chat's live messages wait.
 */
#pragma once

#include "base/text/json.h"

void backlog_add(const cJSON *message, bool edited); /* a live one, from the gateway */

/* These fetch what a chat, or each chat of a server, has after its cursor. */
void backlog_catch_up_direct(const char *user);
void backlog_catch_up_server(const cJSON *server);
void backlog_expect_servers(const cJSON *servers); /* only these have missed messages */

/* If nothing is pending, notes in the cursor that the session may be resumed from here. */
void backlog_checkpoint(void);
