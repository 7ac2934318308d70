/*
 * A driver is the program that speaks an agent's protocol: see claw-driver(7). It is kept running
 * between turns, so that the next one starts quickly. This file starts it and routes its events.
 */
#pragma once

#include "access/access.h"
#include "workspace/session.h"

enum driver_state {
	DRIVER_NOT_RUNNING,
	DRIVER_RUNNING,
	DRIVER_BACKGROUND, /* running, and its agent has work that outlasts the turn */
	DRIVER_ENDING,
};

struct turn;

struct driver_process *driver_process_new(const char *workspace); /* not running yet */
void driver_process_free(struct driver_process *driver);          /* once it is not running */
enum driver_state driver_process_state(const struct driver_process *driver);

/* The caller must hold the workspace's lock. A start that fails returns false and sets errno. */
bool driver_process_start(struct driver_process *driver, const struct session *session, int lock);
bool driver_process_reusable(const struct driver_process *driver, const struct session *session);

/* Whether another process has started an agent in the workspace since, so ours has missed turns. */
bool driver_process_superseded(const struct driver_process *driver);

/* The turn that gets its events. With NULL it is idle, and is ended after models.idle_timeout. */
void driver_process_set_turn(struct driver_process *driver, struct turn *turn);
/* The latest message. The agent's questions, and what it says between turns, go to that chat. */
void driver_process_set_chat(struct driver_process *driver, const cJSON *record, enum role role);
/* Call when the agent has given its session an id: that is no reason to restart it. */
void driver_process_set_session(struct driver_process *driver, const struct session *session);

void driver_process_send(struct driver_process *driver, cJSON *request); /* and frees it */
void driver_process_end(struct driver_process *driver);
