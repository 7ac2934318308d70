/* The host's side of a running sandbox: it serves requests and keeps the login current. */
#pragma once

#include "reaper.h"
#include "sandbox.h"

int keeper_run(const struct sandbox *sandbox, struct launch *launch); /* the command's status */
