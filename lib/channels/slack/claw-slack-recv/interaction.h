/* The /claw command, and buttons. */
#pragma once

#include "base/text/json.h"

/* Commits its record, and then acknowledges it. The answer follows as an ordinary message. */
void interaction_offer(const cJSON *envelope);
