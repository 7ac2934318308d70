/* Connects to a host that has several addresses, trying them side by side. */
#pragma once

#include "base/text/buf.h"

/* A blocking socket to whichever address answers first, within 20 s; or -1, with errno. */
int connect_any(const struct strings *addresses, int port);
