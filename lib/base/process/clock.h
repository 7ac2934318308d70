/* Times are in milliseconds unless a name says otherwise. */
#pragma once

#define SECOND 1000LL
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

long long clock_now(void);       /* since 1970 */
long long clock_steady(void);    /* monotonic, for measuring intervals */
long long clock_unique_us(void); /* since 1970, and larger at each call */

/* How long to wait after `failures` in a row: `first`, doubling up to `most`. */
long long clock_backoff(int failures, long long first, long long most);

char *clock_span(long long span); /* "40 s", "3 min", "2 h", "5 d"; caller frees */
