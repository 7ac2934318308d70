/* Calls to the bridge, which is ours on a socket or another at a URL. See claw-wa-bridge(7). */
#pragma once

#include "net/http.h"

#define WHATSAPP "whatsapp"
#define WHATSAPP_STATE "state/channels/whatsapp"

const char *bridge_url(void); /* of an external one, borrowed from the settings; or NULL */

/* Sets where `request` goes. What it then points to lasts until the next call. */
void bridge_address(struct http_request *request, const char *path);

struct http_call *bridge_call(const char *path, struct http_request request, http_done *done,
                              void *context);

/* Waits for a status other than `status`, or for messages after `cursor` unless that is NULL. */
struct http_call *bridge_poll(const cJSON *status, const char *cursor, http_done *done);

bool bridge_lacks_endpoint(const struct http_response *response);
char *bridge_complaint(const struct http_response *response); /* caller frees */
