#include "refusal.h"

#include "base/process/clock.h"
#include "base/text/text.h"
#include "driver/hold.h"
#include "hold.h"

#define BACKOFF_FIRST MINUTE
#define BACKOFF_MOST (30 * MINUTE)
#define RESET_FURTHEST (35 * DAY) /* no plan's period is longer */
#define SAME_RESET (2 * MINUTE)   /* some agents round the time */
#define STALE_AFTER HOUR          /* from when it was due: a refusal after that is a new hold */

void refusal_end(struct tried_agent agent)
{
	autojson cJSON *hold = hold_read(agent.provider, agent.model, agent.grant->workspace);
	/* A turn that began before the limit was reached may still end well. */
	if (!hold || json_integer(hold, "until") > clock_now())
		return;
	hold_remove(hold);
	holds_review();
}

static bool is_same_refusal(const cJSON *a, const cJSON *b)
{
	return json_is(a, "provider", json_text(b, "provider")) &&
	       json_is(a, "cause", json_text(b, "cause")) &&
	       !json_get(a, "workspace") == !json_get(b, "workspace") &&
	       (!json_get(a, "resets") ||
	        llabs(json_integer(a, "resets") - json_integer(b, "resets")) < SAME_RESET);
}

/* The owner hears of a refusal once, though it comes again, or for several models or guests. */
static void inherit_notice(cJSON *hold)
{
	static const char *const fields[] = {"notified", "told", "meanwhile"};
	autojson cJSON *others = holds_read();
	json_each (other, others)
		for (size_t i = 0; is_same_refusal(hold, other) && i < COUNT(fields); i++)
			if (json_get(other, fields[i]))
				json_set(hold, fields[i], json_copy(json_get(other, fields[i])));
}

static void remove_stale_holds(void)
{
	autojson cJSON *holds = holds_read();
	json_each (hold, holds)
		if (json_get(hold, "until") && json_integer(hold, "until") < clock_now() - STALE_AFTER)
			hold_remove(hold);
}

/* From the second refusal on, wait at least the back-off, as the stated reset may be too early. */
static void set_next_try(cJSON *hold, long long resets)
{
	long long now = clock_now(), tries = json_integer(hold, "tries");
	long long until = now + clock_backoff((int)tries, BACKOFF_FIRST, BACKOFF_MOST);
	if (resets > now && resets < now + RESET_FURTHEST) {
		json_set_number(hold, "resets", (double)resets);
		until = tries == 1 || resets > until ? resets : until;
	}
	json_set_number(hold, "until", (double)until);
}

cJSON *refusal_note(struct tried_agent agent, const cJSON *event)
{
	const char *cause = json_text(event, "cause");
	if (!text_in(cause, "quota credit login") &&
	    !(agent.is_fallback && text_equal(cause, "missing")))
		return NULL;
	remove_stale_holds();
	autojson cJSON *old = hold_read(agent.provider, agent.model, agent.grant->workspace);
	autojson cJSON *hold = hold_new(agent.provider, agent.model, agent.grant->workspace);
	/* Turns that ran side by side and were refused together are one try. */
	long long tries =
	    json_is(old, "cause", cause) ? json_integer(old, "tries") + !hold_is_active(old) : 1;
	json_set_string(hold, "cause", cause);
	json_set_string(hold, "reason", json_text(event, "text"));
	json_set_string(hold, "advice", json_string(event, "advice"));
	json_set_number(hold, "tries", (double)tries);
	if (text_equal(cause, "quota"))
		set_next_try(hold, json_integer(event, "resets"));
	inherit_notice(hold);
	if (!hold_save(hold))
		return NULL;
	holds_review_soon(); /* after the refused message, whose chat should get the notice */
	return json_copy(hold);
}
