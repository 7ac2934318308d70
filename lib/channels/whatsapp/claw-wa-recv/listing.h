/* Finds the new messages of a basic bridge, which has no cursor and lists all that it has. */
#pragma once

#include "base/text/json.h"

/* Offers and commits the new ones. False, with errno, if that must be tried again. */
bool listing_store(const cJSON *messages);
