/* A turn is the agent's work on one message, from the prompt to exactly one outcome. */
#pragma once

#include "agent_choice.h"
#include "store/stage/item.h"

struct turn_options {
	struct grant grant;
	struct agent_choice agent;
	char *fallback_for; /* the provider whose hold has made it go to `agent`, or NULL */
};

/* The item is claimed, and `lock` is the workspace's, held until the turn calls lane_turn_ended. */
struct turn *turn_new(struct item *item, const struct turn_options *options, int lock);
void turn_start(struct turn *turn); /* it may have ended, and been freed, when this returns */

void turn_on_event(struct turn *turn, const cJSON *event);
void turn_on_driver_exit(struct turn *turn, const char *reason);

/* Each answers a claimed command. `turn` is NULL if none is running. */
void turn_abort(struct turn *turn, struct item *command);
void turn_steer(struct turn *turn, struct item *command); /* or a forward that amends the turn */

const cJSON *turn_record(const struct turn *turn);         /* NULL if it is NULL, or has finished */
bool turn_is_for(const struct turn *turn, const char *id); /* of its message; `turn` may be NULL */

void turn_shut_down(struct turn *turn); /* it fails as interrupted, once its driver has exited */
bool turn_is_stopping(const struct turn *turn);

/* Borrowed until its driver exits or it ends. NULL unless the agent is working on `turn`. */
cJSON *turn_session_info(const struct turn *turn);
