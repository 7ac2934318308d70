/* How much of each provider's plan is used, as its driver last said in a `limits` event. */
#pragma once

#include "base/text/json.h"

void plan_usage_save(const char *provider, const cJSON *windows);

/* By provider, the windows that have not been reset since. Caller frees. */
cJSON *plan_usage_read(void);
