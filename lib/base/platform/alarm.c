#include "base/platform/platform.h"

#ifdef __linux__
#include <stddef.h>
#include <sys/timerfd.h>

int platform_alarm_open(void)
{
	return timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
}

void platform_alarm_set(int alarm, time_t when)
{
	timerfd_settime(alarm, when ? TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET : 0,
	                &(struct itimerspec){.it_value.tv_sec = when}, NULL);
}

#else /* kqueue cannot do this: it turns an absolute time into a delay when the timer is set */
int platform_alarm_open(void)
{
	return -1;
}

void platform_alarm_set(int alarm, time_t when)
{
}
#endif
