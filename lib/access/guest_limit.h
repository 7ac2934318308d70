/* The limits on guests' messages: their rate, the backlog and the free space. */
#pragma once

#include "store/record/record.h"

/* Counts the message. If it is refused, *notice may be set to a reply; caller frees. */
bool guest_within_limits(const cJSON *record, char **notice);
