/*
 * A driver is the program that speaks an agent's protocol: see claw-driver(7). One for each
 * conversation and provider is kept running between turns, so that the next turn starts quickly.
 */
#pragma once

#include "access/access.h"
#include "workspace/session.h"

struct turn;

/* Its events go to `turn` until it is detached. That frees it, unless it is running. */
struct driver_process *driver_process_attach(const struct session *session, bool isolated,
                                             struct turn *turn);
void driver_process_detach(struct driver_process *driver);

/* The attached turn may change nothing. Call it before driver_process_prepare. */
void driver_process_make_read_only(struct driver_process *driver);

enum readiness {
	DRIVER_READY,
	DRIVER_OUTDATED,     /* it is being ended: prepare it again once it has exited */
	DRIVER_CANNOT_START, /* with errno */
};

/* Reuses the running process, or starts one. The caller must hold the workspace's `lock`. */
enum readiness driver_process_prepare(struct driver_process *driver, const struct session *session,
                                      int lock);

/* The latest message. The agent's questions, and what it says between turns, go to that chat. */
void driver_process_set_chat(struct driver_process *driver, const cJSON *record, enum role role);
/* Call when the agent has given its session an id: that is no reason to restart it. */
void driver_process_set_session(struct driver_process *driver, const struct session *session);

void driver_process_send(struct driver_process *driver, cJSON *request); /* and frees it */
void driver_process_end(struct driver_process *driver);
bool driver_process_has_background(const struct driver_process *driver);

bool driver_process_exists(const char *workspace); /* one that is running or attached */
int idle_drivers_ending(const char *workspace); /* how many were told to end; NULL for anywhere */
void idle_drivers_end(void);
void idle_drivers_evict(void); /* ends one, if there are more than models.idle_agents */
