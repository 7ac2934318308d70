#include "base/process/clock.h"

#include "base/text/mem.h"

#include <time.h>

static long long microseconds(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

long long clock_now(void)
{
	return microseconds(CLOCK_REALTIME) / 1000;
}

long long clock_steady(void)
{
	return microseconds(CLOCK_MONOTONIC) / 1000;
}

long long clock_unique_us(void)
{
	static long long last;
	long long now = microseconds(CLOCK_REALTIME);
	return last = now > last ? now : last + 1;
}

long long clock_backoff(int failures, long long first, long long most)
{
	while (--failures > 0 && first < most)
		first *= 2;
	return first < most ? first : most;
}

char *clock_span(long long span)
{
	if (span < 2 * MINUTE)
		return format("%lld s", span > 0 ? span / SECOND : 0);
	if (span < 2 * HOUR)
		return format("%lld min", span / MINUTE);
	return span < 2 * DAY ? format("%lld h", span / HOUR) : format("%lld d", span / DAY);
}
