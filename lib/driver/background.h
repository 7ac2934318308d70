/* Tells claw what the agent is still doing between turns, so that it is not stopped as idle. */
#pragma once

#include "base/text/json.h"

/* Notes one task under an id of the caller's choice. A NULL description says that it has ended. */
void background_task(const char *id, const char *description);

bool background_busy(void);           /* there is some that may wake the agent */
void background_report(void);         /* sends the `background` event, if the list has changed */
void background_find_processes(void); /* adds what the agent's commands left running, and reports */
void background_lost(void);           /* the agent has exited, which ended all its tasks */
