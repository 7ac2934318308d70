/* Ends messages that have not run. The caller has taken them out of their lanes, loaded. */
#pragma once

#include "store/stage/item.h"

void withdraw(struct item *item);            /* its sender is told */
void withdraw_silently(struct item **items); /* the array ends in NULL, and is changed */
