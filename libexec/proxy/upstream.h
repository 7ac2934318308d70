/* Connects through the owner's own proxy. Not with libcurl, which takes 5 ms to load. */
#pragma once

#include "request.h"

struct connection {
	int fd;              /* or -1 */
	char *failure;       /* why not, which never shows the proxy's address or password */
	struct buf received; /* what the server has sent already */

	/* Not NULL if `fd` leads to an HTTP proxy and not through it: fields to add to the request. */
	char *proxy_fields;
};

/* `addresses` have passed the policy. They are empty if the name has none on this machine. */
struct connection upstream_connect(const char *proxy, const struct request *request,
                                   const struct strings *addresses);
