#include "task/when.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define LONGEST (DAY_S * 366 * 100)
#define UNSET (-1)
#define NOON (12 * HOUR_S)
#define CRON_ADVICE "to repeat at a time of day, give the like of --cron '0 9 * * mon-fri'"

static const struct {
	const char *names;
	time_t seconds;
} units[] = {
    {"s sec secs second seconds", 1},          {"m min mins minute minutes", 60},
    {"h hr hrs hour hours hourly", HOUR_S},    {"d day days daily", DAY_S},
    {"w wk wks week weeks weekly", 7 * DAY_S},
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

/* Many programs read 1M as a month. Nobody means that by 30M. */
static char *doubt_about_months(const char *text)
{
	const char *at = text + strcspn(text, TEXT_DIGITS);
	int count = take_digits(&at, 1, 9);
	at += strspn(at, " ");
	if (count > 12 || !take_char(&at, 'M') || !text_blank(at))
		return NULL;
	return format(
	    "'%.*s' could be minutes or months: write %dm for minutes, or use a date or --cron",
	    EXCERPT(text), count);
}

char *when_duration(const char *text, time_t *seconds)
{
	autofree char *lower = text_lower(xstrdup(text));
	const char *at = lower;
	take_word(&at, "every");
	autofree char *one = format("1 %s", at); /* "every day" */
	if ((*seconds = duration_of(at)) != UNSET || (*seconds = duration_of(one)) != UNSET)
		return doubt_about_months(text);
	return format("'%.*s' is not a duration, such as 90s, 15m, 1h30m or 2d; " CRON_ADVICE,
	              EXCERPT(text));
}

static int take_half_day(const char **at)
{
	static const char *const halves[] = {"am", "pm", "a.m.", "p.m."};
	const char *start = *at + strspn(*at, " \u00a0\u202f"); /* as apps write 5 PM */
	for (size_t i = 0; i < COUNT(halves); i++) {
		if (text_starts(start, halves[i])) {
			*at = start + strlen(halves[i]);
			return (int)i % 2 * 12;
		}
	}
	return UNSET;
}

struct time_of_day {
	time_t seconds; /* since midnight, or UNSET */
	enum {
		EITHER_HALF, /* 5 or 5:30 */
		TWELVE_HOUR, /* 5am or noon */
		WHOLE_DAY,   /* 05:30, 17 or 5h30 */
	} form;
	bool no_colon, has_seconds;
};

static struct time_of_day take_clock(const char **cursor)
{
	const struct time_of_day none = {.seconds = UNSET};
	if (take_word(cursor, "noon midday"))
		return (struct time_of_day){.seconds = NOON, .form = TWELVE_HOUR};
	if (take_word(cursor, "midnight"))
		return (struct time_of_day){.seconds = DAY_S, .form = TWELVE_HOUR};
	const char *at = *cursor;
	int hour = take_digits(&at, 1, 2);
	const char *mark = at;
	bool has_minutes = take_char(&at, ':') || take_char(&at, '.') ||
	                   (take_char(&at, 'h') && isdigit((unsigned char)*at));
	time_t minute = has_minutes ? take_digits(&at, 2, 2) : 0;
	bool has_seconds = *mark == ':' && take_char(&at, ':');
	int second = has_seconds ? take_digits(&at, 2, 2) : 0;
	if (has_seconds && take_char(&at, '.'))
		at += strspn(at, TEXT_DIGITS);
	int half = take_half_day(&at);
	bool may_be_date = *mark == '.' && half == UNSET && minute >= 1 && minute <= 12; /* 17.10 */
	time_t seconds = (half == UNSET ? hour : hour % 12 + half) * HOUR_S + minute * 60 + second;
	if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 59 || seconds > DAY_S ||
	    isdigit((unsigned char)*at) || (half != UNSET && hour > 12) || may_be_date)
		return none;
	bool whole_day = hour > 12 || **cursor == '0' || *mark == 'h';
	*cursor = at;
	return (struct time_of_day){seconds,
	                            half != UNSET ? TWELVE_HOUR
	                            : whole_day   ? WHOLE_DAY
	                                          : EITHER_HALF,
	                            *mark != ':', has_seconds};
}

/* Whether a pm on one end would give a shorter span, as in 9-5 or 1-5pm. */
static bool may_lack_pm(struct time_of_day from, struct time_of_day to)
{
	if (from.form == EITHER_HALF && to.form == TWELVE_HOUR && to.seconds < DAY_S)
		return from.seconds + NOON < to.seconds;
	return from.form != WHOLE_DAY && to.form == EITHER_HALF && to.seconds <= from.seconds &&
	       to.seconds + NOON > from.seconds;
}

char *when_hours(const char *text, time_t *opens, time_t *closes)
{
	autofree char *lower = text_trim(text_lower(xstrdup(text)));
	const char *at = lower;
	struct time_of_day from = take_clock(&at);
	at += strspn(at, " -\u2013");
	take_word(&at, "to");
	skip_gaps(&at);
	struct time_of_day to = take_clock(&at);
	if (from.seconds == UNSET || to.seconds == UNSET || *at)
		return format("'%.*s' is not a span of hours, such as 08:00-22:00", EXCERPT(text));
	if (may_lack_pm(from, to))
		return format("'%.*s' needs am and pm, as in 9am-5pm, or the form 09:00-17:00",
		              EXCERPT(text));
	*opens = from.seconds % DAY_S;
	*closes = to.seconds % DAY_S;
	return NULL;
}

/* What the text has given so far. A number that it has not given is UNSET. */
struct parts {
	int year, month, day, weekday, days_ahead;
	struct time_of_day clock;
	time_t offset;
	bool zoned, evening, not_today, iso;
};

static bool take_iso_date(const char **cursor, struct parts *parts)
{
	const char *at = *cursor;
	int year = take_digits(&at, 4, 4);
	int month = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSET;
	int day = take_char(&at, '-') ? take_digits(&at, 1, 2) : UNSET;
	if (year < 0 || month < 1 || day < 0 || parts->month != UNSET)
		return false;
	parts->iso = take_char(&at, 't');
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
	if (parts->zoned || parts->clock.seconds == UNSET)
		return false;
	/* 9:00-10:00 is a span, except in the forms that programs print. */
	if (**cursor == '-' && (*cursor)[-1] != ' ' && !parts->iso && !parts->clock.has_seconds)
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
	return parts->clock.seconds == UNSET && (parts->clock = take_clock(at)).seconds != UNSET;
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
		time_t wall = day + parts->clock.seconds;
		time_t instant = parts->zoned ? wall - parts->offset : calendar_instant(zone, wall);
		if (one_day || instant > now)
			return instant;
	}
	return NEVER;
}

/* "Tonight at 8" is in the evening. "Tonight at 1" and "tonight 5am" are the next such time. */
static void place_in_night(struct parts *parts)
{
	time_t *seconds = &parts->clock.seconds;
	if (parts->clock.form == EITHER_HALF && *seconds >= 4 * HOUR_S)
		*seconds += NOON;
	else if (*seconds < NOON)
		parts->days_ahead = UNSET;
}

/* 17h is a time of day in much of Europe, and 1h30 is a wait elsewhere. */
static char *doubt_about_hours(const char *text)
{
	const char *at = text;
	int hour = take_digits(&at, 1, 2);
	if (hour < 0 || !take_char(&at, 'h'))
		return NULL;
	int minute = take_digits(&at, 2, 2);
	if (*at || hour > (minute == UNSET ? 24 : 12) || minute > 59)
		return NULL;
	return format("'%s' could be a time of day or a wait: write %02d:%02d or +%s%s", text, hour,
	              minute == UNSET ? 0 : minute, text, minute == UNSET ? "" : "m");
}

/* `rest` is what could not be read. */
static char *not_a_time(const char *text, const char *rest, const struct parts *parts)
{
	if (take_word(&rest, "every each daily weekly weekday weekdays"))
		return format("'%.*s' is not one time: " CRON_ADVICE, EXCERPT(text));
	if (parts->clock.seconds != UNSET && (*rest == '-' || take_word(&rest, "to until")))
		return format("'%.*s' is a span: give one time", EXCERPT(text));
	return format("'%.*s' is not a time, such as 17:00, 5pm, 'tomorrow 08:30', +45m or "
	              "2027-03-28T09:00",
	              EXCERPT(text));
}

char *when_moment(const char *text, const char *zone, time_t now, time_t *instant)
{
	autofree char *lower = text_trim(text_lower(xstrdup(text)));
	char *doubt = doubt_about_hours(lower);
	if (doubt)
		return doubt;
	const char *at = lower;
	bool just_now = take_word(&at, "now in") && text_equal(lower, "now");
	time_t wait = just_now ? 0 : duration_of(at + strspn(at, " +"));
	*instant = now + wait;
	if (wait != UNSET)
		return doubt_about_months(text);

	struct parts parts = {UNSET, UNSET, UNSET, UNSET, UNSET, .clock.seconds = UNSET};
	for (at = lower; *at && take_part(&at, &parts);)
		skip_gaps(&at);
	if (*at)
		return not_a_time(text, at, &parts);
	if (parts.clock.seconds == UNSET)
		return format("'%.*s' needs a time of day", EXCERPT(text));
	int hour = (int)(parts.clock.seconds / HOUR_S);
	if (parts.evening)
		place_in_night(&parts);
	else if (parts.clock.form == EITHER_HALF && parts.clock.no_colon)
		return format("'%.*s' could be in either half of the day: write %dam or %dpm",
		              EXCERPT(text), hour, hour);
	/* A weekday only confirms a date, or a slip would move it by years. */
	struct parts dated = parts;
	if (parts.month != UNSET)
		dated.weekday = UNSET;
	*instant = resolve(&dated, zone, now);
	if (*instant != resolve(&parts, zone, now))
		return format("'%.*s': that date is on another day of the week", EXCERPT(text));
	return *instant < 0 || *instant >= NEVER
	           ? format("'%.*s': there is no such date", EXCERPT(text))
	           : NULL;
}
