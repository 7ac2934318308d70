#include "check.h"

#include "base/text/text.h"
#include "task/cron.h"
#include "task/when.h"

#define PARIS "Europe/Paris"

static time_t instant(const char *iso)
{
	time_t result = 0;
	assert_null(when_moment(iso, "UTC", 0, &result));
	return result;
}

static void assert_runs(const char *expression, const char *zone, const char *from,
                        const char *expected)
{
	struct cron cron;
	autostrings struct strings times = {0};
	assert_null(cron_parse(expression, &cron));
	strings_split(&times, expected, " ");
	time_t at = instant(from);
	for (size_t i = 0; i < times.count; i++)
		assert_text(calendar_iso(zone, at = cron_next(&cron, zone, at)), times.items[i]);
}

TEST(a_skipped_time_runs_once_after_the_gap)
{
	assert_runs("30 2 * * *", PARIS, "2027-03-27T12:00Z",
	            "2027-03-28T03:00:00+02:00 2027-03-29T02:30:00+02:00");
	assert_runs("*/30 * * * *", PARIS, "2027-03-28T01:00+01:00",
	            "2027-03-28T01:30:00+01:00 2027-03-28T03:00:00+02:00 2027-03-28T03:30:00+02:00");
	assert_runs("@daily", "America/Santiago", "2027-09-04T12:00Z",
	            "2027-09-05T01:00:00-03:00 2027-09-06T00:00:00-03:00");
	assert_runs("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00Z",
	            "2027-10-03T02:30:00+11:00 2027-10-04T02:15:00+11:00");
	assert_runs("0 9 * * *", "Pacific/Apia", "2011-12-29T12:00-10:00",
	            "2011-12-31T00:00:00+14:00 2011-12-31T09:00:00+14:00");
}

TEST(a_repeated_time_runs_once)
{
	assert_runs("30 2 * * *", PARIS, "2027-10-30T12:00Z",
	            "2027-10-31T02:30:00+02:00 2027-11-01T02:30:00+01:00");
	assert_runs("30 2 * * *", PARIS, "2027-10-31T02:10+01:00", "2027-11-01T02:30:00+01:00");
}

TEST(an_hourly_cron_keeps_its_pace)
{
	assert_runs("0 * * * *", PARIS, "2027-10-31T01:30+02:00",
	            "2027-10-31T02:00:00+02:00 2027-10-31T02:00:00+01:00 2027-10-31T03:00:00+01:00");
	assert_runs("30 * * * *", PARIS, "2027-03-28T01:00+01:00",
	            "2027-03-28T01:30:00+01:00 2027-03-28T03:30:00+02:00");
	assert_runs("0 * * * mon", PARIS, "2027-03-28T00:10+01:00", "2027-03-29T00:00:00+02:00");
}

TEST(cron_takes_names_and_rare_dates)
{
	assert_runs("0 0 29 February *", "UTC", "2096-03-01T00:00Z", "2104-02-29T00:00:00+00:00");
	assert_runs(" 0\t9 * * SAT-sun\r\n", "UTC", "2027-01-01T00:00Z",
	            "2027-01-02T09:00:00+00:00 2027-01-03T09:00:00+00:00 2027-01-09T09:00:00+00:00");
	assert_runs("@Weekly", "UTC", "2027-01-01T00:00Z", "2027-01-03T00:00:00+00:00");
	assert_runs("0 0 * * 7", "UTC", "2027-01-01T00:00Z", "2027-01-03T00:00:00+00:00");
}

TEST(cron_refuses_what_cannot_be)
{
	static const char *const wrong[] = {
	    "",           "* * * *",    "* * * * * *",  "60 * * * *",   "* 24 * * *",
	    "* * 0 * *",  "* * * 13 *", "* * * * 8",    "*/0 * * * *",  "5-1 * * * *",
	    "1, * * * *", "0 0 30 2 *", "0 0 31 4,6 *", "0 0 L * *",    "* * * mon *",
	    "@reboot",    "-1 * * * *", "*-5 * * * *",  "*/90 * * * *", "99999999999 * * * *"};
	for (size_t i = 0; i < COUNT(wrong); i++) {
		autofree char *mistake = cron_parse(wrong[i], &(struct cron){0});
		assert_non_null(mistake);
	}
}

#define SATURDAY_NOON "2027-03-27T12:00+01:00" /* the clocks go forward that night */

TEST(times_read_as_they_are_meant)
{
	static const char *const cases[][2] = {
	    {"17:00", "2027-03-27T17:00:00+01:00"},
	    {"5pm", "2027-03-27T17:00:00+01:00"},
	    {" At 5:30 P.M.\r\n", "2027-03-27T17:30:00+01:00"},
	    {"17", "2027-03-27T17:00:00+01:00"},
	    {"9am", "2027-03-28T09:00:00+02:00"},
	    {"12am", "2027-03-28T00:00:00+01:00"},
	    {"12pm", "2027-03-28T12:00:00+02:00"},
	    {"midnight", "2027-03-28T00:00:00+01:00"},
	    {"02:30", "2027-03-28T03:00:00+02:00"},
	    {"tomorrow 08:30", "2027-03-28T08:30:00+02:00"},
	    {"08:30 Tomorrow", "2027-03-28T08:30:00+02:00"},
	    {"tonight at 8", "2027-03-27T20:00:00+01:00"},
	    {"tonight at 1am", "2027-03-28T01:00:00+01:00"},
	    {"tonight 05:00", "2027-03-28T05:00:00+02:00"},
	    {"8 tonight", "2027-03-27T20:00:00+01:00"},
	    {"tomorrow 9h", "2027-03-28T09:00:00+02:00"},
	    {"at 17h", "2027-03-27T17:00:00+01:00"},
	    {"17.30", "2027-03-27T17:30:00+01:00"},
	    {"48h", "2027-03-29T13:00:00+02:00"},
	    {"2027-07-01 09:00:00-07:00", "2027-07-01T18:00:00+02:00"},
	    {"Thu 1 Jul 2027 09:00 -07:00", "2027-07-01T18:00:00+02:00"},
	    {"today 09:00", "2027-03-27T09:00:00+01:00"},
	    {"5\u202fPM", "2027-03-27T17:00:00+01:00"},
	    {"29 feb 9am", "2028-02-29T09:00:00+01:00"},
	    {"mon 29 mar 9am", "2027-03-29T09:00:00+02:00"},
	    {"fri noon", "2027-04-02T12:00:00+02:00"},
	    {"saturday 13:00", "2027-03-27T13:00:00+01:00"},
	    {"next saturday 13:00", "2027-04-03T13:00:00+02:00"},
	    {"5 Jan 9am", "2028-01-05T09:00:00+01:00"},
	    {"9am on April 1st, 2029", "2029-04-01T09:00:00+02:00"},
	    {"Sun 28 Mar 2027 09:00 +02:00", "2027-03-28T09:00:00+02:00"},
	    {"now", "2027-03-27T12:00:00+01:00"},
	    {"+45m", "2027-03-27T12:45:00+01:00"},
	    {"in an hour", "2027-03-27T13:00:00+01:00"},
	    {"1.5h", "2027-03-27T13:30:00+01:00"},
	    {"now + 10 minutes", "2027-03-27T12:10:00+01:00"},
	    {"2 hours and 5 min from now", "2027-03-27T14:05:00+01:00"},
	    {"2027-07-01 09:00", "2027-07-01T09:00:00+02:00"},
	    {"2027-07-01T09:00:05.250Z", "2027-07-01T11:00:05+02:00"},
	    {"2027-07-01T09:00:00-0730", "2027-07-01T18:30:00+02:00"},
	    {"17:00 UTC", "2027-03-27T18:00:00+01:00"},
	};
	for (size_t i = 0; i < COUNT(cases); i++) {
		time_t at = 0;
		autofree char *mistake = when_moment(cases[i][0], PARIS, instant(SATURDAY_NOON), &at);
		assert_text(mistake ? xstrdup(mistake) : calendar_iso(PARIS, at), cases[i][1]);
	}
}

TEST(doubtful_times_are_refused)
{
	static const char *const wrong[] = {"",
	                                    "5",
	                                    "at 5",
	                                    "25:00",
	                                    "13pm",
	                                    "17:60",
	                                    "tomorrow",
	                                    "1700",
	                                    "+45",
	                                    "1h30",
	                                    "+1h30",
	                                    "17.10",
	                                    "5.30",
	                                    "5pm-6",
	                                    "2027-07-01 9:00-10:00",
	                                    "-5m",
	                                    "5pm 6pm",
	                                    "soon",
	                                    "5pm PST",
	                                    "1/2 9am",
	                                    "in 2 months",
	                                    "2027-02-30T09:00",
	                                    "2027-13-01T09:00",
	                                    "30 feb 9am",
	                                    "mon 2027-03-28 09:00",
	                                    "999999999 weeks"};
	for (size_t i = 0; i < COUNT(wrong); i++) {
		autofree char *mistake = when_moment(wrong[i], PARIS, instant(SATURDAY_NOON), &(time_t){0});
		assert_text(xstrdup(mistake ? "refused" : wrong[i]), "refused");
	}
}

TEST(a_mistake_is_quoted_in_whole_characters)
{
	const char *text = "x明日の朝九時に会議の資料を忘れずに準備してくださいね";
	struct cron cron;
	time_t when;
	char *mistakes[] = {cron_parse(text, &cron), when_duration(text, &when),
	                    when_moment(text, PARIS, 0, &when), when_hours(text, &when, &when)};
	for (size_t i = 0; i < COUNT(mistakes); i++) {
		assert_text(text_from_bytes(mistakes[i], strlen(mistakes[i])), mistakes[i]);
		free(mistakes[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_mistake_is_quoted_in_whole_characters),
	    cmocka_unit_test(a_skipped_time_runs_once_after_the_gap),
	    cmocka_unit_test(a_repeated_time_runs_once),
	    cmocka_unit_test(an_hourly_cron_keeps_its_pace),
	    cmocka_unit_test(cron_takes_names_and_rare_dates),
	    cmocka_unit_test(cron_refuses_what_cannot_be),
	    cmocka_unit_test(times_read_as_they_are_meant),
	    cmocka_unit_test(doubtful_times_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
