/* Passes on a plain HTTP request. */
#pragma once

#include "upstream.h"

/*
 * Sends the request's head and `body`, which is as much of it as has come, and passes on the head
 * of the response. Returns false if there was none. The rest, in both directions, is for a tunnel.
 */
bool forward_heads(int client, const struct request *request, const struct buf *body,
                   struct connection *server);
