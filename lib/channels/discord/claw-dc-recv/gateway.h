/* The WebSocket connection to Discord's gateway: logging in, heartbeats and reconnecting. */
#pragma once

#include "base/text/json.h"

/*
 * Called for each event. READY starts a new session, in which earlier events are not replayed.
 * RESUMED follows a complete replay.
 */
typedef void gateway_event(const char *name, const cJSON *data);

/* `earlier` is what gateway_session gave in an earlier process, or NULL. */
void gateway_start(const cJSON *earlier, gateway_event *event);

/* {id, url, sequence, account, botId, applicationId}, borrowed; or NULL between sessions. */
const cJSON *gateway_session(void);
