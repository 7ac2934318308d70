#include "driver/retries.h"

#include "store/settings/settings.h"

#define LOGIN_RETRIES 2 /* enough to refresh a token */

static int count;
static long long first, last;

static long long time_limit(void)
{
	return setting_count("models.retry_timeout") * SECOND;
}

bool retries_allow(const cJSON *retry)
{
	long long now = clock_steady(), delay = json_integer(retry, "delay");
	if (!count++)
		first = last = now;
	if (!delay) /* it has not said, so assume the same wait as last time */
		delay = now - last;
	last = now;
	bool too_long = time_limit() && now - first + delay > time_limit();
	return !too_long && !(json_is(retry, "cause", "login") && count > LOGIN_RETRIES);
}

/* A wait past our limit was asked for by the server. A shorter one may be the agent's back-off. */
long long retries_reset_time(const cJSON *retry)
{
	long long delay = json_integer(retry, "delay");
	return json_is(retry, "cause", "quota") && delay > time_limit() ? clock_now() + delay : 0;
}

void retries_forget(void)
{
	count = 0;
}
