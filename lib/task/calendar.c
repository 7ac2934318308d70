#include "task/calendar.h"

#include "base/process/clock.h"
#include "base/process/zone.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#define CACHED_DAYS 4096

time_t calendar_now(void)
{
	return (time_t)(clock_now() / SECOND);
}

static long offset_here(time_t instant)
{
	struct tm fields = {0};
	localtime_r(&instant, &fields);
	return fields.tm_gmtoff;
}

/* libc knows one zone at a time, and reads a file to switch. So cache days with just one offset. */
static long offset_in(const char *zone, time_t instant)
{
	static struct {
		uint64_t key;
		long offset;
	} cache[CACHED_DAYS];
	if (!zone || text_equal(zone, getenv("TZ")))
		return offset_here(instant);
	time_t day = calendar_midnight(instant);
	uint64_t key = text_hash(zone) + (uint64_t)(day / DAY_S);
	size_t slot = key % CACHED_DAYS;
	if (cache[slot].key == key)
		return cache[slot].offset;
	zone_use(zone);
	long offset = offset_here(instant);
	if (offset_here(day) == offset && offset_here(day + DAY_S) == offset) {
		cache[slot].key = key;
		cache[slot].offset = offset;
	}
	zone_use(setting_text("timezone"));
	return offset;
}

time_t calendar_wall(const char *zone, time_t instant)
{
	return instant + offset_in(zone, instant);
}

time_t calendar_instant(const char *zone, time_t wall)
{
	time_t by_old = wall - offset_in(zone, wall - DAY_S);
	if (calendar_wall(zone, by_old) == wall)
		return by_old;
	time_t by_new = wall - offset_in(zone, wall + DAY_S);
	while (by_new < by_old && calendar_wall(zone, by_new) != wall) {
		time_t middle = by_new + (by_old - by_new) / 2; /* the gap ends between the two */
		if (calendar_wall(zone, middle) < wall)
			by_new = middle + 1;
		else
			by_old = middle;
	}
	return by_new;
}

struct tm calendar_fields(time_t wall)
{
	struct tm fields = {0};
	gmtime_r(&wall, &fields);
	return fields;
}

time_t calendar_midnight(time_t wall)
{
	return wall - (wall % DAY_S + DAY_S) % DAY_S;
}

static int index_of_name(const char *word, const char *names)
{
	for (int i = 0; *names && strlen(word) >= 3; i++, names = strchr(names, ' ') + 1)
		if (strlen(word) <= strcspn(names, " ") && text_starts(names, word))
			return i;
	return -1;
}

int calendar_month(const char *word)
{
	return index_of_name(word,
	                     "january february march april may june july august september october "
	                     "november december ");
}

int calendar_weekday(const char *word)
{
	return index_of_name(word, "sunday monday tuesday wednesday thursday friday saturday ");
}

static char *with_offset(const char *zone, time_t instant, bool readable)
{
	char text[64] = "";
	long offset = offset_in(zone, instant), minutes = labs(offset) / 60;
	struct tm fields = calendar_fields(instant + offset);
	strftime(text, sizeof text, readable ? "%a %d %b %Y %H:%M " : "%Y-%m-%dT%H:%M:%S", &fields);
	return format("%s%c%02ld:%02ld", text, offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

char *calendar_iso(const char *zone, time_t instant)
{
	return with_offset(zone, instant, false);
}

char *calendar_readable(const char *zone, time_t instant)
{
	return with_offset(zone, instant, true);
}
