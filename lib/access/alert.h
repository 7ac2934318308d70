/* Tells the owner of trouble that has no sender to tell. */
#pragma once

#include "store/record/record.h"

/* Each is a record to send, or NULL: there is no owner, or there were enough. Caller frees. */
cJSON *alert_new(const char *avoided_channel, const char *text);
cJSON *alert_set_aside(const char *reason);
cJSON *alert_undelivered(const cJSON *reply, const char *reason);
