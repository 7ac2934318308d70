/* A project's part of the sandbox. In place, its desk is an ordinary mount (mounts.h). */
#pragma once

#include "sandbox.h"
#include "view.h"

/* Call it after mounts_show. Exits if the project cannot be shown. */
void project_show(const struct sandbox *sandbox, struct view *view);

/* Prints the path without links if a project may work there, and otherwise exits. */
void project_check(const char *workspace, const char *path, bool in_place, bool allow);
