#include "access/limit.h"

#include "base/process/clock.h"

enum limit_state limit_count(struct limit *limit, const char *key)
{
	if (!limit->counts || clock_steady() >= limit->ends) {
		cJSON_Delete(limit->counts);
		limit->counts = cJSON_CreateObject();
		limit->ends = clock_steady() + limit->window;
		limit->total = 0;
	}
	const cJSON *counted = json_member(limit->counts, key);
	int count = counted ? counted->valueint : 0;
	if (count > limit->each || limit->total > limit->in_all)
		return LIMIT_PAST;
	json_set_number(limit->counts, key, count + 1);
	return count == limit->each || limit->total++ == limit->in_all ? LIMIT_REACHED : LIMIT_WITHIN;
}
