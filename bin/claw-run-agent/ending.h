/* The ways in which a turn ends. Each commits the outcome, and then frees the turn. */
#pragma once

#include "underway.h"

void ending_done(struct turn *turn, const cJSON *event);
void ending_failed(struct turn *turn, const char *cause, const char *why);
void ending_aborted(struct turn *turn);

void ending_missed_by(struct item *steer); /* its text then waits for a turn of its own */
