/* Whether there is room for more from a guest or a sandbox. These limits never refuse an owner. */
#pragma once

#include "base/text/mem.h"

#define BACKLOG_FOR_GUESTS 500 /* half of what a receiver can hold, so the rest is the owner's */
#define BACKLOG_FOR_SANDBOX 5000

/* Counts the records under way, except replies to other channels, which may be down. */
size_t capacity_backlog(const char *channel);

/* False in the last 2 GiB, or the last tenth of a smaller disk, which are kept for the owner. */
bool capacity_on_disk(void);
