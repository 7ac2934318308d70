/* Cron expressions, moments, durations and hours, in a zone whose clocks change by half an hour. */
#include "../fuzz.h"

#include "task/cron.h"
#include "task/when.h"

#define ZONE "Australia/Lord_Howe"
#define NOW 1806700000 /* hours before they go back */

static bool accepted(char *mistake)
{
	if (!mistake)
		return true;
	expect_text(mistake);
	free(mistake);
	return false;
}

void fuzz(const char *bytes, size_t length)
{
	autofree char *text = text_from_bytes(bytes, length);
	struct cron cron;
	time_t first, second;
	if (accepted(cron_parse(text, &cron))) {
		first = cron_next(&cron, ZONE, NOW);
		assert(first > NOW && first < NEVER);
		assert(cron_next(&cron, ZONE, first - 1) == first);
		assert(cron_next(&cron, ZONE, first) > first);
	}
	if (accepted(when_moment(text, ZONE, NOW, &first))) { /* a task's file keeps it so */
		autofree char *saved = calendar_iso(ZONE, first);
		assert(accepted(when_moment(saved, "UTC", 0, &second)) && second == first);
	}
	if (accepted(when_duration(text, &first)))
		assert(first > 0 && first < NEVER);
	if (accepted(when_hours(text, &first, &second)))
		assert(first >= 0 && first <= DAY_S && second >= 0 && second <= DAY_S);
}
