/*
 * An instant is in seconds since 1970. A `wall` time is what a zone's clocks show, counted as if it
 * were UTC, so every day of it has 24 hours. A NULL zone is that of the settings.
 */
#pragma once

#include <time.h>

#define HOUR_S ((time_t)3600)
#define DAY_S (24 * HOUR_S)
#define NEVER ((time_t)253402214400) /* the last day that has a four-digit year */

time_t calendar_now(void);
time_t calendar_wall(const char *zone, time_t instant);

/* Where DST repeats the time, this is its first instant. Where DST skips it, the end of the gap. */
time_t calendar_instant(const char *zone, time_t wall);

struct tm calendar_fields(time_t wall);
time_t calendar_midnight(time_t wall); /* the start of its day */

/* From 0 for January and Sunday, or -1. Three letters or more will do, in lower case. */
int calendar_month(const char *word);
int calendar_weekday(const char *word);

/* The caller frees these. */
char *calendar_iso(const char *zone, time_t instant);      /* 2027-03-28T09:00:00+02:00 */
char *calendar_readable(const char *zone, time_t instant); /* Sun 28 Mar 2027 09:00 +02:00 */
