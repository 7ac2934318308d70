/* Five-field cron expressions. */
#pragma once

#include "task/calendar.h"

#include <stdbool.h>
#include <stdint.h>

struct cron {
	uint64_t minutes, hours, days, months, weekdays; /* bit N for the value N */
	bool either_day; /* both day fields are restricted, so a match of one is enough */
};

char *cron_parse(const char *text, struct cron *cron); /* NULL, or the error; caller frees */
bool cron_is_hourly(const struct cron *cron);          /* its hour field matches every hour */
time_t cron_next(const struct cron *cron, const char *zone, time_t after);
