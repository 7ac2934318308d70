/* Adds a message to the turn that Codex is running. */
#pragma once

#include "driver/rpc.h"

extern char *codex_turn; /* its id, or NULL */

void codex_steer(const char *text, rpc_reply_fn *on_reply); /* which calls agent_release_turn */
