/* A workspace's line of messages, from which one turn runs at a time. */
#pragma once

#include "underway.h"

struct lane {
	struct seat seat;
	struct items people, background;
	unsigned long newest; /* the highest `order` that has joined either */
	struct waiters waiters;
	bool awaiting_lock;
	long long idle_since;
	struct timer wake;
	TAILQ_ENTRY(lane) link;
};

void lane_add(const char *workspace, struct item *item);
void lane_catch_up(struct lane *lane);         /* starts now the turn that is about to start */
struct lane *lane_find(const char *workspace); /* or NULL */
void lanes_reconsider(void);                   /* something that held one back has ended */

/* Stops each turn and ends each driver. What waits stays on disk. */
void lanes_close(void (*closed)(void));
