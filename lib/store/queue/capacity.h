/* Whether there is room for more from a guest or a sandbox. An owner's message is never asked. */
#pragma once

#include "base/text/mem.h"

#define BACKLOG_FOR_GUESTS 500 /* half of what a receiver can hold, so the rest is the owner's */
#define BACKLOG_FOR_SANDBOX 5000

/* The records under way, but not the replies to other channels, which may be down. */
size_t room_backlog(const char *channel);

/* The last 2 GiB are the owner's, or the last tenth of a smaller disk. */
bool room_on_disk(void);
