/* Times and durations as people and models type them. Each returns NULL, or an error to free. */
#pragma once

#include "task/calendar.h"

/* 90s, 1h30m, "2 days", "an hour", "every day" */
char *when_duration(const char *text, time_t *seconds);

/* 17:00, 5pm, "tomorrow 08:30", "fri noon", "5 Jan 9am", +45m, "in 2 hours", or ISO 8601 */
char *when_moment(const char *text, const char *zone, time_t now, time_t *instant);

/* 08:00-22:00, 9am-5pm or 22-6, as seconds into the day */
char *when_hours(const char *text, time_t *opens, time_t *closes);
