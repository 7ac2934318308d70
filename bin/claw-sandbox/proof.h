/*
 * A runtime other than bubblewrap may be one that claw has never run with, or may not do as its
 * manual says. So at each start, a shell line inside proves that it confines before the command
 * runs.
 */
#pragma once

#include "view.h"

#define RUNTIME_FAILED                                                                             \
	125 /* the line's status, which is also that of a failed container engine                      \
	     */

/* Adds a read-only file to the view, and returns the line. Caller frees. */
char *proof_plan(struct view *view);
