/* Picks out commands and answers, which never wait behind a turn. */
#pragma once

#include "access/access.h"
#include "store/stage/item.h"

bool control_take(struct item *item, const struct grant *grant); /* false if it is for the agent */
