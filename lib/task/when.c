#include "task/when.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define LONGEST (DAY_S * 366 * 100)
#define UNSAID (-1)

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
		return UNSAID;
	int value = 0;
	for (size_t i = 0; i < count && i < most; i++)
		value = value * 10 + *(*at)++ - '0';
	return value;
}

static double take_amount(const char **at)
{
	double amount = take_digits(at, 1, 9), place = 1;
	if (amount >= 0 && take_char(at, '.'))
		for (int digit; (digit = take_digits(at, 1, 1)) != UNSAID;)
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
			return UNSAID;
		total += amount * (double)units[unit].seconds;
	} while (!text_blank(at) && !text_equal(at, " from now"));
	return total >= 1 && total <= (double)LONGEST ? (time_t)(total + 0.5) : UNSAID;
}

char *when_duration(const char *text, time_t *seconds)
{
	autofree char *lower = text_lower(xstrdup(text));
	if ((*seconds = duration_of(lower)) != UNSAID)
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
	return UNSAID;
}

/* Seconds into the day. A lone hour is taken only if `lone_hour` or more: "at 5" may be either. */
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
	    isdigit((unsigned char)*at) || (half == UNSAID ? lone && hour < lone_hour : hour > 12))
		return UNSAID;
	time_t clock = (half == UNSAID ? hour : hour % 12 + half) * HOUR_S + minute * 60 + second;
	if (clock > DAY_S)
		return UNSAID;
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
	if (*opens == UNSAID || *closes == UNSAID || *at)
		return format("'%.*s' is not a span of hours, such as 08:00-22:00", EXCERPT(text));
	*opens %= DAY_S;
	*closes %= DAY_S;
	return NULL;
}

struct said {
	int year, month, day, weekday, days_ahead;
	time_t clock, offset;
	bool zoned, evening, not_today;
};

static bool take_iso_date(const char **cursor, struct said *said)
{
	const char *at = *cursor;
	int year = take_digits(&at, 4, 4);
	int month = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSAID;
	int day = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSAID;
	if (year < 0 || month < 1 || day < 0 || said->month != UNSAID)
		return false;
	take_char(&at, 't');
	said->year = year;
	said->month = month - 1;
	said->day = day;
	*cursor = at;
	return true;
}

static int take_named(const char **at, int (*named)(const char *word))
{
	autofree char *word = peek_word(*at);
	int value = named(word);
	*at += value == UNSAID ? 0 : strlen(word);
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
static bool take_named_date(const char **cursor, struct said *said)
{
	const char *at = *cursor;
	int day = take_day(&at), month = take_named(&at, calendar_month);
	skip_gaps(&at);
	if (day == UNSAID)
		day = take_day(&at);
	if (day == UNSAID || month == UNSAID || said->month != UNSAID || *at == ':')
		return false;
	said->year = take_digits(&at, 4, 4);
	said->month = month;
	said->day = day;
	*cursor = at;
	return true;
}

static bool take_offset(const char **cursor, struct said *said)
{
	if (said->zoned || said->clock == UNSAID)
		return false;
	said->zoned = take_word(cursor, "z utc gmt");
	const char *at = *cursor;
	int sign = take_char(&at, '+') ? 1 : take_char(&at, '-') ? -1 : 0;
	int hours = sign ? take_digits(&at, 1, 2) : UNSAID;
	time_t minutes =
	    take_char(&at, ':') || isdigit((unsigned char)*at) ? take_digits(&at, 2, 2) : 0;
	if (hours < 0 || hours > 14 || minutes < 0 || minutes > 59)
		return said->zoned;
	said->offset = sign * (hours * HOUR_S + minutes * 60);
	*cursor = at;
	return said->zoned = true;
}

static bool take_part(const char **at, struct said *said)
{
	if (take_iso_date(at, said) || take_named_date(at, said) || take_offset(at, said) ||
	    take_word(at, "at on this"))
		return true;
	if (take_word(at, "next"))
		return said->not_today = true;
	if (said->weekday == UNSAID && (said->weekday = take_named(at, calendar_weekday)) != UNSAID)
		return true;
	bool tonight = said->days_ahead == UNSAID && take_word(at, "tonight");
	said->evening |= tonight;
	if (said->days_ahead == UNSAID && (tonight || take_word(at, "today"))) {
		said->days_ahead = 0;
		return true;
	}
	if (said->days_ahead == UNSAID && take_word(at, "tomorrow")) {
		said->days_ahead = 1;
		return true;
	}
	return said->clock == UNSAID &&
	       (said->clock = take_clock(at, said->evening ? 1 : 13)) != UNSAID;
}

static bool day_fits(const struct said *said, time_t day)
{
	struct tm at = calendar_fields(day);
	return (said->weekday == UNSAID || said->weekday == at.tm_wday) &&
	       (said->month == UNSAID || (said->month == at.tm_mon && said->day == at.tm_mday));
}

/* The first day that fits, among those left open. With one day named, it may be in the past. */
static time_t resolve(const struct said *said, const char *zone, time_t now)
{
	time_t day = calendar_midnight(said->zoned ? now + said->offset : calendar_wall(zone, now));
	bool one_day = said->year != UNSAID || said->days_ahead != UNSAID;
	if (said->year != UNSAID)
		day = timegm(&(struct tm){
		    .tm_year = said->year - 1900, .tm_mon = said->month, .tm_mday = said->day});
	else
		day += (one_day ? said->days_ahead : said->not_today) * DAY_S;
	for (int tries = one_day ? 1 : 8 * 366; tries--; day += DAY_S) {
		if (!day_fits(said, day))
			continue;
		time_t wall = day + said->clock;
		time_t instant = said->zoned ? wall - said->offset : calendar_instant(zone, wall);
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
	if (wait != UNSAID)
		return NULL;

	struct said said = {UNSAID, UNSAID, UNSAID, UNSAID, UNSAID, .clock = UNSAID};
	for (at = lower; *at && take_part(&at, &said);)
		skip_gaps(&at);
	if (*at)
		return format("'%.*s' is not a time, such as 17:00, 5pm, 'tomorrow 08:30', +45m or "
		              "2027-03-28T09:00",
		              EXCERPT(text));
	if (said.clock == UNSAID)
		return format("'%.*s' needs a time of day", EXCERPT(text));
	if (said.evening && said.clock < 13 * HOUR_S) /* "tonight at 8", but "tonight at 1am" */
		said.clock += said.clock < 4 * HOUR_S ? DAY_S : 12 * HOUR_S;
	*instant = resolve(&said, zone, now);
	return *instant < 0 || *instant >= NEVER
	           ? format("'%.*s': there is no such date", EXCERPT(text))
	           : NULL;
}
