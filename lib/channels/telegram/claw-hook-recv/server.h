/* A small HTTP server in the loop, for use behind a proxy. Only this needs libmicrohttpd. */
#pragma once

#include "base/text/buf.h"

/* Each returns an HTTP status, which is sent with no body. */
struct server {
	const char *header; /* the header whose value `check` is given, or NULL if it is missing */
	int (*check)(const char *method, const char *path, const char *header); /* 0: read the body */
	int (*on_body)(const struct buf *body);
};

/* On [HOST:]PORT, loopback unless given. Exits 78 on a bad address, 75 on a busy one. */
void server_start(const char *address, const struct server *server); /* keeps the pointer */
