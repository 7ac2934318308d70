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
	json_each_removable (end, ends) {
		if ((long long)end->valuedouble <= now)
			json_remove(ends, end);
		else if (text_equal(end->string, key))
			left = (long long)end->valuedouble - now;
	}
	return left;
}
