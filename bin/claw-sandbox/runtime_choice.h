/*
 * Which runtime a sandbox uses. Under auto, trying each takes time, so the first that works is
 * remembered until it fails or is checked again.
 */
#pragma once

#include "sandbox.h"

#define SANDBOX_RUNTIMES "bwrap srt podman docker container" /* in the order that auto tries */

/* Sets `runtime`, unless it is set, and `runtime_path`. Exits if there is none that works. */
void runtime_choose(struct sandbox *sandbox);

void runtime_forget(void); /* the next choice tries them all again */

/* Exits, and leaves the reason for claw status to show. */
_Noreturn void runtime_fail(const struct sandbox *sandbox, const char *template, ...) PRINTF(2);

/* Where runtimes, and the programs that they run on the host, are looked for. Caller frees. */
char *runtime_search_path(void);
