#include "channel/cooldown.h"

#include "base/process/clock.h"
#include "base/text/json.h"
#include "base/text/text.h"

static cJSON *ends; /* by key */

long long cooldown_start(const char *key, long long wait)
{
	if (!ends)
		ends = cJSON_CreateObject();
	if (cooldown_left(key) <= wait)
		json_set_number(ends, key, (double)(clock_steady() + wait + 1));
	return wait + 1;
}

long long cooldown_left(const char *key)
{
	long long now = clock_steady(), left = 0;
	for (cJSON *end = json_first(ends), *next; end; end = next) {
		next = end->next;
		if ((long long)end->valuedouble <= now)
			cJSON_Delete(cJSON_DetachItemViaPointer(ends, end));
		else if (text_equal(end->string, key))
			left = (long long)end->valuedouble - now;
	}
	return left;
}
