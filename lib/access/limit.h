/* Counts events, by key and in all, in a window of time. Its memory is bounded by `in_all`. */
#pragma once

#include "base/text/json.h"

struct limit {
	int each, in_all;
	long long window;

	long long ends;
	int total;
	cJSON *counts;
};

enum allowance {
	LIMIT_WITHIN,
	LIMIT_REACHED, /* the first event past it, for this key or in all */
	LIMIT_PAST,
};

enum allowance limit_count(struct limit *limit, const char *key);
