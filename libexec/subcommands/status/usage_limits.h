/* The part of the status about usage limits. */
#pragma once

#include "base/text/json.h"

void limits_describe(cJSON *status); /* adds `holds` and `plans` */
void limits_print(const cJSON *status);
