/* Events for new files in a directory. To miss none, start the watch before listing it. */
#pragma once

#include <stdbool.h>

/*
 * `name` has arrived; unless it is `finished`, its writer may still be at work. A NULL name means
 * that anything may have changed: list the directory again.
 */
typedef void watch_fn(void *context, const char *name, bool finished);

/* A watch lasts until the program exits. It creates the directory whenever that is missing. */
void watch_directory(const char *path, watch_fn *changed, void *context);

/*
 * Events pile up in this descriptor while any process holds it. One that resumes with it, and then
 * sets up the same watches, gets them all. It is -1 where the system cannot do that.
 */
int watch_descriptor(void);
void watch_resume(int descriptor);
