/* Each source's turns, tokens and cost, by day. */
#pragma once

#include "store/record/record.h"

void usage_add_turn(const cJSON *record, const cJSON *usage);

/* {date, source, turns, input, output, cost} for the last so many days. Caller frees. */
cJSON *usage_rows(long long days);
