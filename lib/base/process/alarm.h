/* A program's one timer by the wall clock, which goes on while the machine is suspended. */
#pragma once

#include "base/process/loop.h"

/* `when` is since 1970, or 0 for never. `ring` may be called early, so it must check the time. */
void alarm_set(long long when, callback *ring);

int alarm_descriptor(void); /* it turns readable when the alarm rings; -1 if the system has none */
