/* Pi's events, in its json mode or its rpc mode. */
#include "driver/transcript.h"

#include "base/text/text.h"

static void count_usage(struct usage *usage, const cJSON *call)
{
	usage->input += json_number(call, "input") + json_number(call, "cacheRead") +
	                json_number(call, "cacheWrite");
	usage->output += json_number(call, "output");
	usage->cost += json_number(call, "cost.total");
}

static void hear_assistant(struct transcript *transcript, const cJSON *message)
{
	count_usage(&transcript->usage, json_get(message, "usage"));
	if (json_is(message, "stopReason", "error")) { /* which may yet be tried again */
		replace(&transcript->error, xstrdup(json_text(message, "errorMessage")));
		return;
	}
	replace(&transcript->error, NULL);
	transcript->usage.context = json_number(message, "usage.totalTokens");
	autobuf struct buf text = {0};
	json_each (block, json_get(message, "content"))
		if (json_is(block, "type", "text"))
			buf_puts(&text, json_text(block, "text"));
	transcript_message(transcript, buf_text(&text));
}

static void settle(struct transcript *transcript, const cJSON *line)
{
	if (json_true(line, "aborted"))
		transcript_aborted(transcript);
	else if (transcript->error)
		transcript_failed(transcript, failure_cause(0, transcript->error), transcript->error);
	else
		transcript_done(transcript);
}

void pi_hear(struct transcript *transcript, const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (json_is(line, "assistantMessageEvent.type", "text_delta")) {
		transcript_delta(transcript, json_text(line, "assistantMessageEvent.delta"));
	} else if (text_equal(type, "session")) {
		transcript_session(transcript, json_string(line, "id"));
	} else if (text_equal(type, "response")) {
		transcript_session(transcript, json_string(line, "data.sessionId"));
	} else if (text_equal(type, "agent_start")) {
		transcript->busy = true;
	} else if (text_equal(type, "message_end") && json_is(line, "message.role", "assistant")) {
		hear_assistant(transcript, json_get(line, "message"));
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
		settle(transcript, line);
	}
}
