/* Runs our own bridge as a child, for as long as we live. */
#pragma once

#include "base/process/loop.h"

#define KEEPER_ENDED "the WhatsApp bridge ended"

/* `ready` runs once it listens, and `ended` if it ends: `hopeless` if a restart cannot help. */
void keeper_start(callback *ready, void (*ended)(const char *why, bool hopeless));

bool keeper_running(void);
