/*
 * Runs the commands that are executables, beside any turn. What was sent after one waits for it,
 * as "/new" and then "hello" must, but not for ever.
 */
#pragma once

#include "access/access.h"
#include "store/stage/item.h"

void command_run(struct item *item, const struct grant *grant, const char *path); /* claimed */

bool commands_precede(const char *workspace, const struct item *item);
size_t commands_end_shells(const char *workspace);
bool commands_running(void);
void commands_close(void);
