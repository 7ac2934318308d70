#pragma once

#include "base/text/buf.h"

#include <sys/types.h>

/*
 * Adds the command lines of the descendants that have outlived the shell which started them, as
 * after `make &`. Those that lead a session of their own, as after `setsid`, are the daemons.
 */
void platform_list_orphans(pid_t ancestor, struct strings *jobs, struct strings *daemons);
