/* Discord's gateway, kept open for as long as the loop runs. */
#pragma once

#include "base/text/json.h"

/*
 * Hears each event. After READY, what came since the last session is missing; RESUMED follows a
 * replay that left nothing out.
 */
typedef void gateway_event(const char *name, const cJSON *data);

/* `earlier` is what gateway_session gave in an earlier process, or NULL. */
void gateway_start(const cJSON *earlier, gateway_event *event);

/* {id, url, sequence, account, botId, applicationId}, borrowed; or NULL between sessions. */
const cJSON *gateway_session(void);
