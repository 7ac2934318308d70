/* Passes on a plain HTTP request, and its response. */
#pragma once

#include "upstream.h"

/* `body` is as much as has come. Returns NULL, or why the client has had no response. */
const char *forward_request(int client, const struct request *request, const struct buf *body,
                            struct connection *server);
