/* Reports the bridge's status to `claw status`, and a lost link to the owner. */
#pragma once

#include "base/text/json.h"

void whatsapp_report_status(const cJSON *status);
