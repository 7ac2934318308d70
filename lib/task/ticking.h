/* Whether anything is firing the tasks that come due. */
#pragma once

#include <stdbool.h>

#define TICK_LOCK "state/tick.lock" /* each claw-tick --watch holds a shared lock on it */
#define TICK_LAST "state/tick.last" /* each other claw-tick rewrites it */

bool tasks_are_ticking(void); /* a claw-tick is watching, or one has run in the last hour */
