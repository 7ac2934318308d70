/* The owner's own proxy, as http_proxy, https_proxy, all_proxy and no_proxy name it. */
#pragma once

#include "request.h"

struct connection {
	int fd;              /* or -1 */
	char *failure;       /* why not, which never shows the proxy's address or password */
	struct buf received; /* what the server has sent already */

	/* Not NULL if `fd` leads to an HTTP proxy and not through it: fields to add to the request. */
	char *proxy_fields;
};

/* The address of the proxy for this request, or NULL. Borrowed. */
const char *upstream_for(const struct request *request, const struct strings *addresses);

/* `addresses` have passed the policy. They are empty if the name has none on this machine. */
struct connection upstream_connect(const char *proxy, const struct request *request,
                                   const struct strings *addresses);
