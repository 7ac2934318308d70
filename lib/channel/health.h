/* state/channels/NAME: the lock that allows one receiver, and how that receiver is faring. */
#pragma once

#include "base/text/json.h"

void health_open(const char *channel); /* exits 75 if another receiver holds the channel */
void health_good(void);                /* a poll or a heartbeat has just completed */
long long health_last_contact(void);   /* when that last was, or 0 */

/* Logs the trouble when it is new, and returns how long to back off. */
long long health_trouble(const char *template, ...) PRINTF(1);
_Noreturn void health_fatal(const char *template, ...) PRINTF(1); /* exits 78 */

/* {running, state: starting|ok|trouble|stopped, detail, lastContact}. Caller frees. */
cJSON *health_read(const char *channel);
