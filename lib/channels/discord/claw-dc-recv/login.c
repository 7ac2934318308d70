#include "login.h"

#include "channel/bot.h"
#include "channel/health.h"
#include "channel/state.h"
#include "channels/discord/api.h"

#define LEAST_DELAY (5 * SECOND + 100) /* Discord's own rule, and a margin */
#define LONGEST_DELAY (15 * MINUTE)
#define UNPACED_LOGINS 50 /* a day; later ones are PACED_DELAY apart, so 480 more at most */
#define PACED_DELAY (3 * MINUTE)

static cJSON *logins; /* {account, dayBegan, count, last, failures, refusal} */

static void load(void)
{
	autofree char *account = bot_account(DISCORD);
	if (!logins)
		logins = state_read(DISCORD, "login.json");
	if (json_is(logins, "account", account))
		return;
	cJSON_Delete(logins);
	logins = json_make("{account: %s}", account);
}

static void save(void)
{
	state_write(DISCORD, "login.json", logins, FILE_SYNCED);
}

long long login_wait(void)
{
	load();
	int failures = (int)json_integer(logins, "failures");
	long long delay = clock_backoff(failures > 1 ? failures : 1, LEAST_DELAY, LONGEST_DELAY);
	if (json_number(logins, "count") >= UNPACED_LOGINS && delay < PACED_DELAY)
		delay = PACED_DELAY;
	if (json_integer(logins, "last") > clock_now()) /* the clock was set back */
		json_set_number(logins, "last", (double)clock_now());
	long long wait = json_integer(logins, "last") + delay - clock_now();
	if (wait <= 0)
		return 0;

	autofree char *span = clock_span(wait);
	if (json_get(logins, "refusal"))
		health_trouble("%s; the next try is in %s", json_text(logins, "refusal"), span);
	else if (delay > LEAST_DELAY)
		health_trouble("after %lld logins in a day the next is in %s, to keep the token safe",
		               json_integer(logins, "count"), span);
	return wait;
}

void login_begin(void)
{
	load();
	long long now = clock_now();
	if (llabs(now - json_integer(logins, "dayBegan")) >= DAY) {
		json_set_number(logins, "dayBegan", (double)now);
		json_set_number(logins, "count", 0);
	}
	json_add_number(logins, "count", 1);
	json_set_number(logins, "last", (double)now);
	/* Counted as a failure until it succeeds, so that a crash counts too. */
	json_add_number(logins, "failures", 1);
	json_set(logins, "refusal", NULL);
	save();
}

void login_succeeded(void)
{
	json_set_number(logins, "failures", 0);
	json_set_number(logins, "last", (double)clock_now()); /* count the 5 s from now */
	save();
}

void login_refused(const char *reason)
{
	load();
	json_set_string(logins, "refusal", reason);
	save();
	health_fatal("%s", reason);
}
