/* A basic bridge has no cursor: each time, it lists whatever it has, old history and all. */
#pragma once

#include "base/text/json.h"

/* Offers and commits those that are new. False, with errno, to be given them again. */
bool listing_store(const cJSON *messages);
