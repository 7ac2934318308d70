/* Parses Pi's events, in its json mode or its rpc mode. */
#include "driver/transcript.h"

#include "base/process/clock.h"
#include "base/text/text.h"

#include <limits.h>

static char *error; /* why its last call of the model failed */

static void count_usage(struct usage *usage, const cJSON *call)
{
	usage->input += json_number(call, "input") + json_number(call, "cacheRead") +
	                json_number(call, "cacheWrite");
	usage->output += json_number(call, "output");
	usage->cost += json_number(call, "cost.total");
}

static void parse_assistant(struct transcript *transcript, const cJSON *message)
{
	count_usage(&transcript->usage, json_get(message, "usage"));
	if (json_is(message, "stopReason", "error")) { /* which may yet be tried again */
		replace(&error, xstrdup(json_text(message, "errorMessage")));
		return;
	}
	replace(&error, NULL);
	transcript->usage.context = json_number(message, "usage.totalTokens");
	autobuf struct buf text = {0};
	json_each (block, json_get(message, "content"))
		if (json_is(block, "type", "text"))
			buf_puts(&text, json_text(block, "text"));
	transcript_message(transcript, buf_text(&text));
}

/* Pi rounds the wait to minutes, so half a minute more is sure to be enough. */
static long long reset_time(const char *message)
{
	static const char before[] = "Try again in ~";
	const char *found = strstr(message, before);
	long long minutes = found ? strtoll(found + strlen(before), NULL, 10) : -1;
	return minutes >= 0 && minutes < INT_MAX ? clock_now() + minutes * MINUTE + 30 * SECOND : 0;
}

static void end_run(struct transcript *transcript, const cJSON *line)
{
	transcript->resets = error ? reset_time(error) : 0;
	if (json_true(line, "aborted"))
		transcript_aborted(transcript);
	else if (error)
		transcript_failed(transcript, failure_cause(0, error), error);
	else
		transcript_done(transcript);
	replace(&error, NULL);
}

static void parse_response(struct transcript *transcript, const cJSON *line)
{
	const char *refusal = json_string(line, "error");
	transcript_session(transcript, json_string(line, "data.sessionId"));
	/* Pi refuses a prompt, for want of a key for instance, without beginning a turn. */
	if (refusal && json_is(line, "command", "prompt") && !transcript->busy)
		transcript_failed(transcript, failure_cause(0, refusal), refusal);
}

static void parse(struct transcript *transcript, const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (json_is(line, "assistantMessageEvent.type", "text_delta")) {
		transcript_delta(transcript, json_text(line, "assistantMessageEvent.delta"));
	} else if (text_equal(type, "session")) {
		transcript_session(transcript, json_string(line, "id"));
	} else if (text_equal(type, "response")) {
		parse_response(transcript, line);
	} else if (text_equal(type, "agent_start")) {
		if (!transcript->busy)
			replace(&error, NULL);
		transcript->busy = true;
	} else if (text_equal(type, "message_end") && json_is(line, "message.role", "assistant")) {
		parse_assistant(transcript, json_get(line, "message"));
	} else if (text_equal(type, "tool_execution_start")) {
		transcript_tool(transcript, json_text(line, "toolName"), json_get(line, "args"));
	} else if (text_equal(type, "auto_retry_start")) {
		const char *reason = json_text(line, "errorMessage");
		transcript_retry(transcript, failure_cause(0, reason), reason,
		                 json_integer(line, "delayMs"));
	} else if (text_equal(type, "compaction_end") && json_get(line, "result.summary")) {
		count_usage(&transcript->usage, json_get(line, "result.usage"));
		transcript->usage.context = json_number(line, "result.estimatedTokensAfter");
	} else if (text_equal(type, "agent_settled")) {
		end_run(transcript, line);
	}
}

static const struct skippable skippable[] = {
    {"{\"type\":\"message_update\"", NULL, true},
    {"{\"type\":\"message_start\"", NULL, false},
    {"{\"type\":\"message_end\"", "\"assistant\"", false},
    {"{\"type\":\"tool_execution_start\"", NULL, true},
    {"{\"type\":\"tool_execution_", NULL, false},
    {"{\"type\":\"turn_end\"", NULL, false},
    {"{\"type\":\"agent_end\"", NULL, false},
    {0},
};

const struct parser pi_parser = {parse, skippable};
