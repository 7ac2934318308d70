/* Calls to the bridge: claw's own on a socket, or an external one. See claw-wa-bridge(7). */
#pragma once

#include "net/http.h"

#define WHATSAPP "whatsapp"
#define WHATSAPP_STATE "state/channels/whatsapp"

const char *bridge_url(void); /* of an external one, borrowed from the settings; or NULL */

/* Sets the request's URL and socket. The strings are valid until the next call. */
void bridge_address(struct http_request *request, const char *path);

struct http_call *bridge_call(const char *path, struct http_request request, http_done *done,
                              void *context);

/* Waits for a status other than `status`, or for messages after `cursor` unless that is NULL. */
struct http_call *bridge_poll(const cJSON *status, const char *cursor, http_done *done);
long long bridge_poll_wait(void); /* the longest that it waits */

bool bridge_lacks_endpoint(const struct http_response *response);
char *bridge_error(const struct http_response *response); /* caller frees */
