#include "task/when.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define LONGEST (DAY_S * 366 * 100)
#define UNSET (-1)

static const struct {
	const char *names;
	time_t seconds;
} units[] = {
    {"s sec secs second seconds", 1},   {"m min mins minute minutes", 60},
    {"h hr hrs hour hours", HOUR_S},    {"d day days", DAY_S},
    {"w wk wks week weeks", 7 * DAY_S},
};

/* Each take_ function moves past what it has understood, and otherwise moves nothing. */

static void skip_gaps(const char **at)
{
	*at += strspn(*at, TEXT_SPACE ",");
}

static char *peek_word(const char *at)
{
	return xstrndup(at, strspn(at, "abcdefghijklmnopqrstuvwxyz"));
}

static bool take_word(const char **at, const char *words)
{
	const char *start = *at;
	skip_gaps(&start);
	autofree char *word = peek_word(start);
	if (!*word || !text_in(word, words))
		return false;
	*at = start + strlen(word);
	return true;
}

static bool take_char(const char **at, char wanted)
{
	if (**at != wanted)
		return false;
	++*at;
	return true;
}

static int take_digits(const char **at, size_t fewest, size_t most)
{
	size_t count = strspn(*at, TEXT_DIGITS);
	if (count < fewest)
		return UNSET;
	int value = 0;
	for (size_t i = 0; i < count && i < most; i++)
		value = value * 10 + *(*at)++ - '0';
	return value;
}

static double take_amount(const char **at)
{
	double amount = take_digits(at, 1, 9), place = 1;
	if (amount >= 0 && take_char(at, '.'))
		for (int digit; (digit = take_digits(at, 1, 1)) != UNSET;)
			amount += digit * (place /= 10);
	return amount < 0 && take_word(at, "a an") ? 1 : amount;
}

static time_t duration_of(const char *at)
{
	double total = 0;
	do {
		take_word(&at, "and");
		skip_gaps(&at);
		double amount = take_amount(&at);
		size_t unit = 0;
		while (unit < COUNT(units) && !take_word(&at, units[unit].names))
			unit++;
		if (amount < 0 || unit == COUNT(units))
			return UNSET;
		total += amount * (double)units[unit].seconds;
	} while (!text_blank(at) && !text_equal(at, " from now"));
	return total >= 1 && total <= (double)LONGEST ? (time_t)(total + 0.5) : UNSET;
}

char *when_duration(const char *text, time_t *seconds)
{
	autofree char *lower = text_lower(xstrdup(text));
	if ((*seconds = duration_of(lower)) != UNSET)
		return NULL;
	return format("'%.*s' is not a duration, such as 90s, 15m, 1h30m or 2d", EXCERPT(text));
}

static int take_half_day(const char **at)
{
	static const char *const halves[] = {"am", "pm", "a.m.", "p.m."};
	const char *start = *at + strspn(*at, " ");
	for (size_t i = 0; i < COUNT(halves); i++) {
		if (text_starts(start, halves[i])) {
			*at = start + strlen(halves[i]);
			return (int)i % 2 * 12;
		}
	}
	return UNSET;
}

/* Seconds into the day. A bare hour must be `lone_hour` or more, as "at 5" may be am or pm. */
static time_t take_clock(const char **cursor, int lone_hour)
{
	if (take_word(cursor, "noon midday"))
		return 12 * HOUR_S;
	if (take_word(cursor, "midnight"))
		return DAY_S;
	const char *at = *cursor;
	int hour = take_digits(&at, 1, 2);
	bool lone = !take_char(&at, ':');
	time_t minute = lone ? 0 : take_digits(&at, 2, 2);
	int second = !lone && take_char(&at, ':') ? take_digits(&at, 2, 2) : 0;
	if (*at == '.' && at - *cursor == sizeof "00:00:00" - 1)
		at += 1 + strspn(at + 1, TEXT_DIGITS);
	int half = take_half_day(&at);
	if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 59 ||
	    isdigit((unsigned char)*at) || (half == UNSET ? lone && hour < lone_hour : hour > 12))
		return UNSET;
	time_t clock = (half == UNSET ? hour : hour % 12 + half) * HOUR_S + minute * 60 + second;
	if (clock > DAY_S)
		return UNSET;
	*cursor = at;
	return clock;
}

char *when_hours(const char *text, time_t *opens, time_t *closes)
{
	autofree char *lower = text_trim(text_lower(xstrdup(text)));
	const char *at = lower;
	*opens = take_clock(&at, 0);
	at += strspn(at, " -\u2013");
	take_word(&at, "to");
	skip_gaps(&at);
	*closes = take_clock(&at, 0);
	if (*opens == UNSET || *closes == UNSET || *at)
		return format("'%.*s' is not a span of hours, such as 08:00-22:00", EXCERPT(text));
	*opens %= DAY_S;
	*closes %= DAY_S;
	return NULL;
}

/* What the text has given so far. A number that it has not given is UNSET. */
struct parts {
	int year, month, day, weekday, days_ahead;
	time_t clock, offset;
	bool zoned, evening, not_today;
};

static bool take_iso_date(const char **cursor, struct parts *parts)
{
	const char *at = *cursor;
	int year = take_digits(&at, 4, 4);
	int month = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSET;
	int day = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSET;
	if (year < 0 || month < 1 || day < 0 || parts->month != UNSET)
		return false;
	take_char(&at, 't');
	parts->year = year;
	parts->month = month - 1;
	parts->day = day;
	*cursor = at;
	return true;
}

static int take_named(const char **at, int (*named)(const char *word))
{
	autofree char *word = peek_word(*at);
	int value = named(word);
	*at += value == UNSET ? 0 : strlen(word);
	return value;
}

static int take_day(const char **at)
{
	int day = take_digits(at, 1, 2);
	take_word(at, "st nd rd th");
	take_word(at, "of");
	skip_gaps(at);
	return day;
}

/* "5 jan" or "january 5th", and then perhaps a year. */
static bool take_named_date(const char **cursor, struct parts *parts)
{
	const char *at = *cursor;
	int day = take_day(&at), month = take_named(&at, calendar_month);
	skip_gaps(&at);
	if (day == UNSET)
		day = take_day(&at);
	if (day == UNSET || month == UNSET || parts->month != UNSET || *at == ':')
		return false;
	parts->year = take_digits(&at, 4, 4);
	parts->month = month;
	parts->day = day;
	*cursor = at;
	return true;
}

static bool take_offset(const char **cursor, struct parts *parts)
{
	if (parts->zoned || parts->clock == UNSET)
		return false;
	parts->zoned = take_word(cursor, "z utc gmt");
	const char *at = *cursor;
	int sign = take_char(&at, '+') ? 1 : take_char(&at, '-') ? -1 : 0;
	int hours = sign ? take_digits(&at, 1, 2) : UNSET;
	time_t minutes =
	    take_char(&at, ':') || isdigit((unsigned char)*at) ? take_digits(&at, 2, 2) : 0;
	if (hours < 0 || hours > 14 || minutes < 0 || minutes > 59)
		return parts->zoned;
	parts->offset = sign * (hours * HOUR_S + minutes * 60);
	*cursor = at;
	return parts->zoned = true;
}

static bool take_part(const char **at, struct parts *parts)
{
	if (take_iso_date(at, parts) || take_named_date(at, parts) || take_offset(at, parts) ||
	    take_word(at, "at on this"))
		return true;
	if (take_word(at, "next"))
		return parts->not_today = true;
	if (parts->weekday == UNSET && (parts->weekday = take_named(at, calendar_weekday)) != UNSET)
		return true;
	bool tonight = parts->days_ahead == UNSET && take_word(at, "tonight");
	parts->evening |= tonight;
	if (parts->days_ahead == UNSET && (tonight || take_word(at, "today"))) {
		parts->days_ahead = 0;
		return true;
	}
	if (parts->days_ahead == UNSET && take_word(at, "tomorrow")) {
		parts->days_ahead = 1;
		return true;
	}
	return parts->clock == UNSET &&
	       (parts->clock = take_clock(at, parts->evening ? 1 : 13)) != UNSET;
}

static bool day_fits(const struct parts *parts, time_t day)
{
	struct tm at = calendar_fields(day);
	return (parts->weekday == UNSET || parts->weekday == at.tm_wday) &&
	       (parts->month == UNSET || (parts->month == at.tm_mon && parts->day == at.tm_mday));
}

/* The first time after `now` that fits. If the text names one exact day, it may be in the past. */
static time_t resolve(const struct parts *parts, const char *zone, time_t now)
{
	time_t day = calendar_midnight(parts->zoned ? now + parts->offset : calendar_wall(zone, now));
	bool one_day = parts->year != UNSET || parts->days_ahead != UNSET;
	if (parts->year != UNSET)
		day = timegm(&(struct tm){
		    .tm_year = parts->year - 1900, .tm_mon = parts->month, .tm_mday = parts->day});
	else
		day += (one_day ? parts->days_ahead : parts->not_today) * DAY_S;
	for (int tries = one_day ? 1 : 8 * 366; tries--; day += DAY_S) {
		if (!day_fits(parts, day))
			continue;
		time_t wall = day + parts->clock;
		time_t instant = parts->zoned ? wall - parts->offset : calendar_instant(zone, wall);
		if (one_day || instant > now)
			return instant;
	}
	return NEVER;
}

char *when_moment(const char *text, const char *zone, time_t now, time_t *instant)
{
	autofree char *lower = text_trim(text_lower(xstrdup(text)));
	const char *at = lower;
	bool just_now = take_word(&at, "now in") && text_equal(lower, "now");
	time_t wait = just_now ? 0 : duration_of(at + strspn(at, " +"));
	*instant = now + wait;
	if (wait != UNSET)
		return NULL;

	struct parts parts = {UNSET, UNSET, UNSET, UNSET, UNSET, .clock = UNSET};
	for (at = lower; *at && take_part(&at, &parts);)
		skip_gaps(&at);
	if (*at)
		return format("'%.*s' is not a time, such as 17:00, 5pm, 'tomorrow 08:30', +45m or "
		              "2027-03-28T09:00",
		              EXCERPT(text));
	if (parts.clock == UNSET)
		return format("'%.*s' needs a time of day", EXCERPT(text));
	if (parts.evening && parts.clock < 13 * HOUR_S) /* "tonight at 8", but "tonight at 1am" */
		parts.clock += parts.clock < 4 * HOUR_S ? DAY_S : 12 * HOUR_S;
	*instant = resolve(&parts, zone, now);
	return *instant < 0 || *instant >= NEVER
	           ? format("'%.*s': there is no such date", EXCERPT(text))
	           : NULL;
}
