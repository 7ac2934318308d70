/* The work that a warm agent does between turns, and the notice that it was cut short. */
#pragma once

#include "driver_process.h"

void background_update(struct warm *warm, const cJSON *tasks); /* all that now runs */
void background_cut_short(struct warm *warm);                  /* tells the chat, if any ran */
void background_recover(void); /* queues the notices that runners which died left unsent */

/* A message that answers no record, for the chat that the agent last served. NULL if none. */
cJSON *background_message(const struct warm *warm, const char *text);
