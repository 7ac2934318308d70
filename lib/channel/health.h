/* state/channels/NAME: the lock that allows only one receiver, and its health for `claw status`. */
#pragma once

#include "base/text/json.h"

void health_open(const char *channel); /* exits 75 if another receiver holds the channel */

/* The platform has just answered, and will again within `interval`; 0 if there is no telling. */
void health_good(long long interval);
long long health_last_contact(void); /* the time of the last health_good, or 0 */

/* Logs the trouble when it is new, and returns how long to back off. */
long long health_trouble(const char *template, ...) PRINTF(1);
_Noreturn void health_fatal(const char *template, ...) PRINTF(1); /* exits 78 */

/* {running, state: starting|ok|trouble|stopped, detail, lastContact}. Caller frees. */
cJSON *health_read(const char *channel);
