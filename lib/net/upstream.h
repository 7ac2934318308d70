/* Which of the owner's proxies a call of the sandbox's proxy or its gateway goes through. */
#pragma once

#include "base/text/buf.h"
#include "net/destination.h"

/*
 * Its address, or NULL; borrowed. `addresses` are those of `to`. It reads only http_proxy,
 * https_proxy, all_proxy and no_proxy, as claw-sandbox gives those in lower case.
 */
const char *upstream_for(const struct destination *to, const struct strings *addresses,
                         bool plain_http);
