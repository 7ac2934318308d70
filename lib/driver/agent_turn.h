/* The state of a turn: its runs, its steers and its end. Drivers use it through agent.h. */
#pragma once

#include "driver/agent.h"

extern const struct agent *agent_kind;

/* For agent.c, which starts the agent and serves claw's requests. */
void agent_turn_expect_response(void);    /* starts the clock of models.start_timeout */
void agent_turn_take_event(cJSON *event); /* one of the transcript's, which it takes over */
void agent_turn_steer(const char *text);
void agent_turn_abort(void);
bool agent_turn_end_if_failed(void); /* a failure that ends the agent waits for it to exit */
