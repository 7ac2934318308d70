/* Each runtime turns a view and a command into a command line, and recognises its own failures. */
#pragma once

#include "reaper.h"
#include "sandbox.h"
#include "view.h"

void bwrap_show_system(struct view *view);
void bwrap_plan(const struct sandbox *sandbox, const struct view *view, struct launch *launch);
char *bwrap_failure(int status); /* advice, or NULL if the status is the command's; caller frees */

void container_plan(struct sandbox *sandbox, struct view *view, struct launch *launch);
char *container_failure(const struct sandbox *sandbox, int status); /* likewise */
