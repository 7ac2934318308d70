/* How the link stands, for `claw status` and for the owner. */
#pragma once

#include "base/text/json.h"

void whatsapp_heed_status(const cJSON *status); /* the bridge's, after each poll */
