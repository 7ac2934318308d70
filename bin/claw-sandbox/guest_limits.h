/*
 * Limits on a shared workspace's processes and memory. An ordinary user may have no cgroup, and no
 * other limit of the kernel's covers the memory of several processes together. So under bubblewrap
 * and Podman the reaper measures it, and ends the sandbox when it is too much.
 */
#pragma once

#include "base/process/loop.h"
#include "reaper.h"
#include "sandbox.h"

/* Adds the runtime's options. Returns a shell line to run inside first, or ""; caller frees. */
char *guest_limits_plan(const struct sandbox *sandbox, struct launch *launch);

/* For the reaper. Each does nothing unless guest_limits_plan has found a shared workspace. */
void guest_limits_lower_priority(void);
void guest_limits_watch(callback *exceeded);
void guest_limits_finish(void);
