/* One message's time with the agent. It ends in exactly one outcome. */
#pragma once

#include "underway.h"

void turn_start(struct seat *seat, struct item *item); /* which is claimed, under the lock */
void turn_stop(struct turn *turn, enum stop why);      /* it ends once its driver has */

/* Each takes a claimed command. With no turn to join, a steer's text waits for one of its own. */
void turn_abort(struct turn *turn, struct item *command);
void turn_steer(struct turn *turn, struct item *command);

void turn_hear(struct turn *turn, const cJSON *event);
void turn_driver_gone(struct turn *turn, const char *complaint);
