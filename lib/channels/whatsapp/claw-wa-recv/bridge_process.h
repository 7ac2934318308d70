/* Runs claw's own bridge as a child process. */
#pragma once

#include "base/process/loop.h"

#define BRIDGE_ENDED "the WhatsApp bridge ended"

/* `ready` runs once it listens, and `ended` if it ends; `fatal` means that a restart is useless. */
void bridge_process_start(callback *ready, void (*ended)(const char *why, bool fatal));

bool bridge_process_running(void);
