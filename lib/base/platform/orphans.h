#pragma once

#include "base/text/buf.h"

#include <sys/types.h>

/*
 * Adds the command lines of the descendants that have outlived the shell which started them, as
 * after `make &`. A daemon that leads a session of its own is not one.
 */
void platform_list_orphans(pid_t ancestor, struct strings *commands);
