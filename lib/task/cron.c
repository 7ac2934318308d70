#include "task/cron.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#define FIELDS 5
#define SUNDAY_AGAIN 7

static const struct field {
	const char *name;
	int min, max;
	int (*named)(const char *word); /* counts from `min` */
} fields[FIELDS] = {
    {"minute", 0, 59, NULL},
    {"hour", 0, 23, NULL},
    {"day of the month", 1, 31, NULL},
    {"month", 1, 12, calendar_month},
    {"day of the week", 0, SUNDAY_AGAIN, calendar_weekday},
};

static const char *const shorthands[][2] = {
    {"@hourly", "0 * * * *"},  {"@daily @midnight", "0 0 * * *"},  {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"}, {"@yearly @annually", "0 0 1 1 *"},
};

static bool has(uint64_t set, int value)
{
	return set >> value & 1;
}

static int number(const char *word)
{
	size_t digits = strspn(word, TEXT_DIGITS);
	return digits && digits < 5 && !word[digits] ? (int)strtol(word, NULL, 10) : -1;
}

static int value_of(const struct field *field, const char *word)
{
	int named = field->named ? field->named(word) : -1;
	int value = named < 0 ? number(word) : named + field->min;
	return value >= field->min && value <= field->max ? value : -1;
}

/* Ends `text` at the separator, and returns what followed it, or NULL. */
static char *cut(char *text, char separator)
{
	char *rest = strchr(text, separator);
	if (rest)
		*rest++ = '\0';
	return rest;
}

static bool is_any(const char *word)
{
	return text_in(word, "* ?");
}

static bool add_range(const struct field *field, char *first, uint64_t *set)
{
	const char *stride = cut(first, '/'), *last = cut(first, '-');
	bool any = is_any(first) && !last;
	int step = stride ? number(stride) : 1;
	int from = any ? field->min : value_of(field, first);
	int to = last ? value_of(field, last) : any || stride ? field->max : from;
	if (field->max == SUNDAY_AGAIN && from > 0 && to == 0) /* fri-sun */
		to = SUNDAY_AGAIN;
	if (from < 0 || to < from || step < 1 || step > field->max + 1)
		return false;
	for (int value = from; value <= to; value += step)
		*set |= (uint64_t)1 << value;
	return true;
}

static char *parse_field(const struct field *field, const char *word, uint64_t *set)
{
	autofree char *list = xstrdup(word);
	for (char *item = list, *rest; item; item = rest) {
		rest = cut(item, ',');
		if (!add_range(field, item, set))
			return format("'%.*s' is no %s: values, rising ranges and steps lie within %d-%d",
			              EXCERPT(word), field->name, field->min, field->max);
	}
	return NULL;
}

static bool has_a_date(const struct cron *cron)
{
	static const int lengths[] = {0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	for (int month = 1; month <= 12; month++)
		if (has(cron->months, month) && __builtin_ctzll(cron->days) <= lengths[month])
			return true;
	return cron->either_day;
}

char *cron_parse(const char *text, struct cron *cron)
{
	autofree char *lower = text_trim(text_lower(xstrdup(text)));
	const char *expression = lower;
	for (size_t i = 0; i < COUNT(shorthands); i++)
		if (text_in(lower, shorthands[i][0]))
			expression = shorthands[i][1];
	autostrings struct strings words = {0};
	strings_split(&words, expression, TEXT_SPACE);
	if (words.count != FIELDS)
		return format("'%.*s' is not five fields (minute hour day month weekday), nor @hourly, "
		              "@daily, @weekly, @monthly or @yearly",
		              EXCERPT(text));

	*cron = (struct cron){.either_day = !is_any(words.items[2]) && !is_any(words.items[4])};
	uint64_t *sets[] = {&cron->minutes, &cron->hours, &cron->days, &cron->months, &cron->weekdays};
	for (int i = 0; i < FIELDS; i++) {
		char *error = parse_field(&fields[i], words.items[i], sets[i]);
		if (error)
			return error;
	}
	cron->weekdays |= has(cron->weekdays, SUNDAY_AGAIN);
	return has_a_date(cron) ? NULL
	                        : format("'%.*s' never comes: no such date exists", EXCERPT(text));
}

static bool day_matches(const struct cron *cron, const struct tm *at)
{
	bool day = has(cron->days, at->tm_mday), weekday = has(cron->weekdays, at->tm_wday);
	return cron->either_day ? day || weekday : day && weekday;
}

/* 0 if `wall` matches, or else a span in which nothing can match. */
static time_t time_to_skip(const struct cron *cron, time_t wall)
{
	struct tm at = calendar_fields(wall);
	time_t to_tomorrow = calendar_midnight(wall) + DAY_S - wall;
	if (!has(cron->months, at.tm_mon + 1))
		return to_tomorrow + (at.tm_mday < 28 ? 28 - at.tm_mday : 0) * DAY_S;
	if (!day_matches(cron, &at))
		return to_tomorrow;
	uint64_t minutes_left = has(cron->hours, at.tm_hour) ? cron->minutes >> at.tm_min : 0;
	return (time_t)60 * (minutes_left ? __builtin_ctzll(minutes_left) : 60 - at.tm_min);
}

bool cron_is_hourly(const struct cron *cron)
{
	return cron->hours == (1 << 24) - 1;
}

/*
 * Steps through instants and not wall times, so it runs in both halves of an hour that DST repeats.
 * A long step stops an hour short, as the clocks may go forward on the way.
 */
static time_t next_hourly(const struct cron *cron, const char *zone, time_t after)
{
	for (time_t instant = after / 60 * 60 + 60; instant < NEVER;) {
		time_t gap = time_to_skip(cron, calendar_wall(zone, instant) / 60 * 60);
		if (!gap)
			return instant;
		instant += gap > HOUR_S ? gap - HOUR_S : gap;
	}
	return NEVER;
}

time_t cron_next(const struct cron *cron, const char *zone, time_t after)
{
	if (cron_is_hourly(cron))
		return next_hourly(cron, zone, after);
	for (time_t wall = calendar_wall(zone, after) / 60 * 60 + 60; wall < NEVER;) {
		time_t gap = time_to_skip(cron, wall);
		time_t instant = gap ? after : calendar_instant(zone, wall);
		if (instant > after) /* false in the second half of a repeated hour */
			return instant;
		wall += gap ? gap : 60;
	}
	return NEVER;
}
