/* A reply that cannot be sent goes to queue/failed, and the owner is alerted. */
#pragma once

#include "base/text/json.h"

bool undelivered_keep(const cJSON *reply, const char *reason); /* false on a disk error */

/* An alert that was refused waits there too. Call this when the owner's chat takes a message. */
void undelivered_resend_alerts(const char *channel);
