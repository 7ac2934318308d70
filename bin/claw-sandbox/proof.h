/*
 * A runtime other than bubblewrap may not do as its manual says. So at each start, before the
 * command runs, a shell line inside proves that it is confined.
 */
#pragma once

#include "view.h"

#define RUNTIME_FAILED 125 /* the line's status, and that of a failed container engine */

/* Adds a read-only file to the view, and returns the line. Caller frees. */
char *proof_plan(struct view *view);
