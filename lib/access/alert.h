/* Messages to the owner about a problem that no sender can be told of. */
#pragma once

#include "store/record/record.h"

/* Each returns a record to send; or NULL with no owner, or after 5 in a minute. Caller frees. */
cJSON *alert_new(const char *avoided_channel, const char *text);
cJSON *alert_set_aside(const char *reason);
cJSON *alert_undelivered(const cJSON *reply, const char *reason);
