/* A lane is a workspace's waiting messages, its lock and its driver. It runs one turn at a time. */
#pragma once

#include "store/stage/item.h"

void lane_add(const char *workspace, struct item *item);
size_t lane_waiting(const char *workspace); /* how many messages */

/* The running turn, or NULL. One that is about to start is started first, so /abort can reach it.
 */
struct turn *lane_turn(const char *workspace);

void lane_turn_ended(const char *workspace);
void lanes_schedule(void); /* call when a command or a driver that may hold a lane up has ended */

/* Stops every turn and driver, and then exits with the first status given. Messages stay on disk.
 */
void lanes_close(int status);
