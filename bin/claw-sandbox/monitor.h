/* The host's side of a running sandbox: it serves the agent's requests and renews its token. */
#pragma once

#include "reaper.h"
#include "sandbox.h"

int monitor_run(const struct sandbox *sandbox, struct launch *launch); /* the command's status */
