/* A WebSocket client in the loop: wslay does the framing, over a connection that libcurl makes. */
#pragma once

#include <stddef.h>

#define WEBSOCKET_MESSAGE_MAX ((size_t)64 << 20)

struct websocket;

/* The callbacks run from the loop. */
struct websocket_plan {
	void (*message)(void *context, const char *text, size_t length); /* may drop the socket */
	/* `code` is the server's close code, or 0. The socket is gone. */
	void (*closed)(void *context, int code, const char *reason);
	void (*pinged)(void *context); /* optional; the ping is answered in any case */
	void *context;
	const char *user_agent;
};

/* `url` is ws: or wss:. There is no timeout: the caller must notice a silent server. */
struct websocket *websocket_open(const char *url, const struct websocket_plan *plan);
void websocket_send(struct websocket *socket, const char *text); /* only once a message has come */

/* Disconnects without the closing handshake, so it works on a dead link. `closed` does not run. */
void websocket_drop(struct websocket *socket);
