/* Counts events, by key and in all, in a window of time. Its memory is bounded by `in_all`. */
#pragma once

#include "base/text/json.h"

struct limit {
	int each, in_all; /* the most for one key, and for all keys together */
	long long window;

	/* Private, and zero at first. */
	long long ends;
	int total;
	cJSON *counts;
};

enum limit_state {
	LIMIT_WITHIN,
	LIMIT_REACHED, /* the first event over the limit, for this key or in all */
	LIMIT_PAST,
};

enum limit_state limit_count(struct limit *limit, const char *key);
