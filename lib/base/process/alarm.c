#include "base/process/alarm.h"

#include "base/platform/platform.h"

#include <stddef.h>

static int fd = -1;
static callback *on_ring;

static void on_readable(void *context, short events)
{
	platform_alarm_set(fd, 0);
	on_ring(NULL);
}

int alarm_descriptor(void)
{
	if (fd < 0 && (fd = platform_alarm_open()) >= 0) {
		loop_watch(fd, POLLIN, on_readable, NULL);
		loop_unref(fd);
	}
	return fd;
}

void alarm_set(long long when, callback *ring)
{
	static struct timer fallback;
	long long wait = when - clock_now();
	on_ring = ring;
	timer_stop(&fallback);
	if (fd >= 0 || (when && alarm_descriptor() >= 0))
		platform_alarm_set(fd, (time_t)((when + SECOND - 1) / SECOND));
	else if (when) /* a timer misses suspends and clock changes, so wake each minute */
		timer_start(&fallback, wait < MINUTE ? wait : MINUTE, ring, NULL);
}
