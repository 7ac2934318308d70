/* Tells a command from words for the agent. */
#pragma once

#include "store/record/record.h"

#define ORDER_SHELL "!"
#define ORDER_HIDDEN_SHELL "!!"

struct order {
	char name[64];    /* in lower case, with no slash */
	const char *text; /* what follows it, borrowed from the record */
	bool unsure;      /* it may be a sentence after all */
};

bool order_read(const cJSON *record, struct order *order);
