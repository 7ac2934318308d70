/* Parses Claude Code's stream-json output. */
#include "driver/transcript.h"

#include "base/process/clock.h"
#include "base/text/text.h"

static void parse_system(struct transcript *transcript, const cJSON *line)
{
	/* Only init names the session: a result that refuses to resume one carries a useless new id. */
	if (json_is(line, "subtype", "init")) {
		transcript->busy = true;
		transcript_session(transcript, json_string(line, "session_id"));
	} else if (json_is(line, "subtype", "compact_boundary")) {
		transcript->usage.context = json_number(line, "compact_metadata.post_tokens");
	} else if (json_is(line, "subtype", "api_retry")) {
		long long status = json_integer(line, "error_status");
		autofree char *reason = status ? format("%s (HTTP %lld)", json_text(line, "error"), status)
		                               : xstrdup("the model's server cannot be reached");
		transcript_retry(transcript, failure_cause(status, reason), reason,
		                 json_integer(line, "retry_delay_ms"));
	}
}

static void parse_assistant(struct transcript *transcript, const cJSON *line)
{
	/* Not from rate_limit_event, which is not repeated for a second refusal. */
	transcript->resets = json_integer(line, "api_error_params.rate_limit_info.resetsAt") * SECOND;
	/* Claude Code made these up itself. Those that matter are repeated in the result. */
	if (json_get(line, "error") || json_is(line, "message.model", "<synthetic>"))
		return;
	const cJSON *usage = json_get(line, "message.usage");
	transcript->usage.context =
	    json_number(usage, "input_tokens") + json_number(usage, "cache_read_input_tokens") +
	    json_number(usage, "cache_creation_input_tokens") + json_number(usage, "output_tokens");
	json_each (block, json_get(line, "message.content")) {
		if (json_is(block, "type", "text"))
			transcript_message(transcript, json_text(block, "text"));
		else if (json_is(block, "type", "tool_use"))
			transcript_tool(transcript, json_text(block, "name"), json_get(block, "input"));
	}
}

static void add_window(cJSON *windows, const cJSON *window, long long length)
{
	if (window)
		cJSON_AddItemToArray(windows, json_make("{length: %lld, used: %f, resets: %f}", length,
		                                        json_number(window, "utilization") * 100,
		                                        json_number(window, "resetsAt") * SECOND));
}

static void parse_limits(struct transcript *transcript, const cJSON *info)
{
	cJSON *windows = cJSON_CreateArray();
	add_window(windows, json_get(info, "unifiedWindows.five_hour"), 5 * HOUR);
	add_window(windows, json_get(info, "unifiedWindows.seven_day"), 7 * DAY);
	transcript_limits(transcript, windows);
}

/* Not total_cost_usd, which covers the whole session. The window is the busiest model's. */
static void count_usage(struct usage *usage, const cJSON *result)
{
	double most = 0;
	json_each (model, json_get(result, "model_usage_since_last_result")) {
		double input = json_number(model, "inputTokens") +
		               json_number(model, "cacheReadInputTokens") +
		               json_number(model, "cacheCreationInputTokens");
		usage->input += input;
		usage->output += json_number(model, "outputTokens");
		usage->cost += json_number(model, "costUSD");
		if (input > most) {
			most = input;
			usage->window = json_number(model, "contextWindow");
		}
	}
}

static void parse_result(struct transcript *transcript, const cJSON *line)
{
	count_usage(&transcript->usage, line);
	if (!json_true(line, "is_error")) { /* "subtype" says success even for an API error */
		if (!transcript->answer.length)
			transcript_message(transcript, json_text(line, "result"));
		transcript_done(transcript);
		return;
	}
	const char *first_error = cJSON_GetStringValue(json_first(json_get(line, "errors")));
	const char *reason = json_string(line, "result");
	if (!reason)
		reason = first_error ? first_error : json_text(line, "subtype");
	if (text_starts(json_text(line, "terminal_reason"), "aborted"))
		transcript_aborted(transcript);
	else if (text_starts(reason, "No conversation found") ||
	         strstr(reason, "--resume requires a valid session"))
		transcript_failed(transcript, "session", reason);
	else
		transcript_failed(transcript, failure_cause(json_integer(line, "api_error_status"), reason),
		                  reason);
}

static void parse(struct transcript *transcript, const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (json_string(line, "parent_tool_use_id")) /* a subagent, talking to the agent */
		return;
	if (text_equal(type, "stream_event"))
		transcript_delta(transcript, json_text(line, "event.delta.text"));
	else if (text_equal(type, "assistant"))
		parse_assistant(transcript, line);
	else if (text_equal(type, "system"))
		parse_system(transcript, line);
	else if (text_equal(type, "rate_limit_event"))
		parse_limits(transcript, json_get(line, "rate_limit_info"));
	else if (text_equal(type, "result"))
		parse_result(transcript, line);
}

static const struct skippable skippable[] = {
    {"{\"type\":\"stream_event\"", NULL, true},
    {"{\"type\":\"user\"", NULL, false},
    {0},
};

const struct parser claude_parser = {parse, skippable};
