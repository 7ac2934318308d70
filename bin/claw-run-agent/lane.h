/* A lane holds a workspace's waiting messages and its lock. It runs one turn at a time. */
#pragma once

#include "store/stage/item.h"

void lane_add(const char *workspace, struct item *item);
size_t lane_waiting(const char *workspace);                    /* how many messages */
struct item *lane_find(const char *workspace, const char *id); /* a person's message, or NULL */
struct turn *lane_running(const char *workspace);              /* or NULL */

struct turn *lanes_find_turn(const char *digest); /* by record_digest, in any lane; or NULL */

/* What waits, in the order in which it will run, and then NULL. Caller frees the array. */
struct item **lane_items(const char *workspace);
void lane_remove(const char *workspace, struct item *item); /* its record must be loaded */

/* In every lane. `each` may remove the item that it is given. */
typedef void waiting_fn(struct item *item, const char *workspace, void *context);
void lanes_each_waiting(waiting_fn *each, void *context);

/* The running turn, or NULL. If one is about to start, it starts now, so /abort can reach it. */
struct turn *lane_turn(const char *workspace);

void lane_turn_ended(const char *workspace);
void lane_driver_ended(const char *workspace); /* between turns */
void lanes_schedule(void); /* call when a command or a driver that may hold a lane up has ended */

bool lanes_at_rest(void); /* no message waits, and no turn, command or agent runs */

/* Starts no more turns, and calls `idle` once no turn and no command runs. */
void lanes_finish(void (*idle)(void));
bool lanes_finishing(void);

/* Stops every turn and driver, then exits with the first status given. What waits stays on disk. */
void lanes_close(int status);
