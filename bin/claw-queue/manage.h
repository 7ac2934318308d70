/* The verbs of claw-queue(1). Each returns the exit status. Lists end with NULL. */
#pragma once

#include "base/text/buf.h"

int manage_put(const char *queue);
int manage_take(const char *queue, bool wait, char **command);
int manage_list(const char *queue, bool json); /* NULL for all */
int manage_retry(char **ids);
int manage_drop(char **ids);

bool manage_is_queue(const char *name); /* incoming, or outgoing/CHANNEL */
