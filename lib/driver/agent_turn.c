#include "driver/agent_turn.h"

#include "base/text/text.h"
#include "driver/advice.h"
#include "driver/background.h"
#include "driver/driver.h"
#include "driver/questions.h"
#include "driver/renewal.h"
#include "driver/retries.h"
#include "store/settings/settings.h"

#define ABORT_TIMEOUT (3 * SECOND)

static struct timer deadline;

static struct turn {
	bool running;   /* the agent is in a run that belongs to the turn */
	bool continued; /* an earlier run has answered, so new text starts a paragraph */
	bool aborted;
	int holds, steers_unanswered;
	struct strings early_steers; /* those that came before the run started */
	cJSON *done;                 /* the event for all the runs that have ended */
	cJSON *failed;               /* the event to send once the agent has exited */
} turn;

static char *compaction_message(void)
{
	if (agent_kind->compaction_takes_text || text_blank(json_text(agent_request, "text")))
		return xstrdup("The session has been compacted.");
	return format("The session has been compacted, but %s takes no instructions for that.",
	              agent_title());
}

/* A failed turn still reports what its earlier runs answered. */
static void add_earlier_runs(cJSON *failed)
{
	autobuf struct buf said = {0};
	buf_puts(&said, json_text(turn.done, "text"));
	buf_paragraph(&said, json_text(failed, "said"));
	json_set_string(failed, "said", buf_text(&said));
}

static void end_turn(cJSON *event)
{
	if (turn.done && json_is(event, "type", "failed"))
		add_earlier_runs(event);
	if (turn.aborted && json_get(event, "cause"))
		json_set_string(event, "cause", "aborted");
	autofree char *advice = advice_for(agent_manifest, json_string(event, "cause"));
	json_set_string(event, "advice", advice);
	if (agent_request_is("compact") && json_is(event, "type", "done") &&
	    json_is(event, "text", "")) {
		autofree char *text = compaction_message();
		json_set_string(event, "text", text);
	}
	questions_withdraw(NULL);
	while (turn.steers_unanswered)
		agent_report_steer(false);
	timer_stop(&deadline);
	strings_free(&turn.early_steers);
	if (event != turn.done)
		cJSON_Delete(turn.done);
	turn = (struct turn){0};
	cJSON_Delete(agent_request);
	agent_request = NULL;
	renewal_cancel();
	renewal_keep(background_busy());
	background_find_processes();
	driver_emit(event);
}

static void fail_and_end_agent(cJSON *failed)
{
	if (driver_agent())
		child_end(driver_agent());
	if (!agent_request || turn.failed)
		cJSON_Delete(failed);
	else if (driver_agent())
		turn.failed = failed;
	else
		end_turn(failed);
}

bool agent_turn_end_if_failed(void)
{
	if (!turn.failed)
		return false;
	end_turn(turn.failed);
	return true;
}

void agent_fail(const char *cause, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	fail_and_end_agent(json_make("{type: failed, cause: %s, text: %s, said: %s}", cause, text,
	                             agent_transcript.answer.data));
}

bool agent_fail_if(const char *reason)
{
	if (reason)
		agent_fail(failure_cause(0, reason), "%s", reason);
	return reason;
}

void agent_done(const char *text)
{
	end_turn(json_make("{type: done, text: %s}", text));
}

static void end_turn_if_complete(void)
{
	if (turn.done && !turn.running && !turn.holds && !turn.failed)
		end_turn(turn.done);
}

void agent_hold_turn(void)
{
	turn.holds++;
}

void agent_release_turn(void)
{
	turn.holds -= turn.holds > 0;
	end_turn_if_complete();
}

void agent_report_steer(bool ok)
{
	if (!turn.steers_unanswered)
		return;
	turn.steers_unanswered--;
	driver_emit(json_make("{type: steered, ok: %p}", cJSON_CreateBool(ok)));
}

static void unresponsive(void *context)
{
	autofree char *limit = clock_span(setting_count("models.start_timeout") * SECOND);
	agent_fail("other", "%s did not respond within %s (models.start_timeout)", agent_title(),
	           limit);
}

void agent_turn_expect_response(void)
{
	long long limit = setting_count("models.start_timeout") * SECOND;
	if (limit)
		timer_start(&deadline, limit, unresponsive, NULL);
}

void agent_responded(void)
{
	if (!turn.aborted)
		timer_stop(&deadline);
}

void agent_run_started(void)
{
	if (!agent_request || turn.running)
		return;
	if (agent_transcript.answer.length) { /* the prompt has joined a run of the agent's own */
		transcript_done(&agent_transcript);
		agent_transcript.busy = true;
	}
	agent_responded();
	turn.running = true;
	retries_forget();
	autostrings struct strings steers = turn.early_steers;
	turn.early_steers = (struct strings){0};
	for (size_t i = 0; i < steers.count; i++)
		agent_kind->steer(steers.items[i]);
}

bool agent_in_run(void)
{
	return turn.running;
}

/* A steer that comes late makes a second run, and the turn's answer is both. */
static void add_run(cJSON *done)
{
	static const char *const summed[] = {"input", "output", "cost"};
	autojson cJSON *before = turn.done;
	turn.done = done;
	turn.continued = *json_text(done, "text");
	if (!before)
		return;
	autobuf struct buf text = {0};
	buf_puts(&text, json_text(before, "text"));
	buf_paragraph(&text, json_text(done, "text"));
	if (!json_get(done, "last"))
		json_set_string(done, "last", json_text(done, "text"));
	json_set_string(done, "text", buf_text(&text));
	cJSON *usage = json_get(done, "usage"), *earlier = json_get(before, "usage");
	for (size_t i = 0; i < COUNT(summed); i++)
		if (json_get(earlier, summed[i]))
			json_add_number(usage, summed[i], json_number(earlier, summed[i]));
}

static void limit_retries(const cJSON *retry)
{
	if (!retries_allow(retry))
		agent_fail(json_text(retry, "cause"), "%s", json_text(retry, "reason"));
	long long resets = retries_reset_time(retry);
	if (turn.failed && resets)
		json_set_number(turn.failed, "resets", (double)resets);
}

void agent_turn_take_event(cJSON *event)
{
	const char *type = json_text(event, "type");
	if (json_get(event, "retry"))
		limit_retries(json_get(event, "retry"));
	else if (!text_equal(type, "limits"))
		retries_forget();

	if (text_in(type, "session limits")) {
		driver_emit(event);
	} else if (!turn.running && text_equal(type, "done")) {
		json_set(event, "unprompted", cJSON_CreateTrue());
		background_find_processes();
		driver_emit(event);
	} else if (!turn.running || turn.failed) {
		if (text_equal(type, "failed") && !turn.failed)
			agent_notice("%s\n\n%s failed in work that it began by itself: %s",
			             json_text(event, "said"), agent_title(), json_text(event, "text"));
		cJSON_Delete(event);
	} else if (text_equal(type, "done")) {
		turn.running = false;
		add_run(event);
		end_turn_if_complete();
	} else if (text_equal(type, "failed")) {
		/* A queued steer must not run after its turn, and only a new process reads a new login. */
		bool must_restart = turn.holds || text_in(json_text(event, "cause"), "login session");
		(must_restart ? fail_and_end_agent : end_turn)(event);
	} else {
		if (turn.continued && text_equal(type, "text")) {
			autofree char *text = format("\n\n%s", json_text(event, "text"));
			json_set_string(event, "text", text);
			turn.continued = false;
		}
		driver_emit(event);
	}
}

static void abort_by_force(void *context)
{
	agent_fail("aborted", TURN_STOPPED);
}

void agent_turn_abort(void)
{
	if (!agent_request || turn.aborted)
		return;
	turn.aborted = true;
	if (turn.holds) /* a queued steer could outlive the abort, so its failure must end the agent */
		agent_hold_turn();
	if (turn.running)
		agent_kind->abort();
	timer_start(&deadline, turn.running ? ABORT_TIMEOUT : 0, abort_by_force, NULL);
}

void agent_turn_steer(const char *text)
{
	turn.steers_unanswered++;
	if (!agent_request_is("prompt") || turn.aborted || turn.failed)
		agent_report_steer(false);
	else if (turn.running)
		agent_kind->steer(text);
	else
		strings_add(&turn.early_steers, text);
}
