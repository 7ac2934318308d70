/* Sleeping on a directory. Watch first and list second, and no arrival is missed. */
#pragma once

#include <stdbool.h>

/*
 * `name` has arrived; unless it is `finished`, its writer may still be at work. A NULL name means
 * that anything may have changed: list the directory again.
 */
typedef void watch_fn(void *context, const char *name, bool finished);

/* For the rest of the program's life. The directory is made if it is missing, or removed. */
void watch_directory(const char *path, watch_fn *changed, void *context);
