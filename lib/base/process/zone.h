/* Time zones, from the system's database. */
#pragma once

/* The database's own spelling of `name`, given in any letter case, or NULL. Caller frees. */
char *zone_find(const char *name);

/* Why libc would silently misread the variable TZ, or NULL. Caller frees. */
char *zone_variable_error(void);

/* Makes localtime(3) and mktime(3) use `zone`, or with NULL the zone that we started in. */
void zone_use(const char *zone);
