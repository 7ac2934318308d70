/* Parses Codex's two formats: the events of `exec --json`, and those of `app-server`. */
#include "parser.h"

#include "base/process/clock.h"
#include "base/text/text.h"

char *codex_thread;
static struct usage total; /* of the whole thread */

static void start_item(struct transcript *transcript, const cJSON *item)
{
	const char *type = json_text(item, "type");
	if (text_equal(type, "agentMessage")) /* one that a steer cut short is never completed */
		transcript->streaming = false;
	else if (text_in(type, "commandExecution command_execution"))
		transcript_tool(transcript, "shell", json_get(item, "command"));
	else if (text_in(type, "fileChange file_change"))
		transcript_tool(transcript, "edit", json_first(json_get(item, "changes")));
	else if (text_in(type, "webSearch web_search"))
		transcript_tool(transcript, "search", json_get(item, "query"));
	else if (json_string(item, "tool"))
		transcript_tool(transcript, json_text(item, "tool"), json_get(item, "arguments"));
}

static void complete_item(struct transcript *transcript, const cJSON *item)
{
	if (text_in(json_text(item, "type"), "agentMessage agent_message"))
		transcript_message(transcript, json_text(item, "text"));
}

/* Counts by the thread's total, as `last` is sometimes a repeat. A resume reports the old total. */
static void count_usage(struct transcript *transcript, const cJSON *tokens)
{
	struct usage *usage = &transcript->usage;
	double input = json_number(tokens, "total.inputTokens");
	double output = json_number(tokens, "total.outputTokens");
	if (transcript->busy) {
		usage->input += total.input ? input - total.input : json_number(tokens, "last.inputTokens");
		usage->output +=
		    total.input ? output - total.output : json_number(tokens, "last.outputTokens");
	}
	total = (struct usage){.input = input, .output = output};
	usage->context = json_number(tokens, "last.totalTokens");
	usage->window = json_number(tokens, "modelContextWindow");
}

static const char *cause_of(const cJSON *error, const char *reason)
{
	const char *name = json_text(error, "codexErrorInfo");
	const cJSON *details = json_first(json_get(error, "codexErrorInfo")); /* if it is an object */
	const char *by_words = failure_cause(json_integer(details, "httpStatusCode"), reason);
	if (text_equal(name, "unauthorized"))
		return "login";
	/* Codex has one name for a spent plan and for a key with no credit. */
	return text_ends(name, "LimitExceeded") && !text_equal(by_words, "credit") ? "quota" : by_words;
}

/* The error that follows has the time of the reset only as local text. */
static void parse_limits(struct transcript *transcript, const cJSON *limits)
{
	cJSON *windows = cJSON_CreateArray();
	json_each (window, limits) {
		if (!json_get(window, "usedPercent"))
			continue;
		double used = json_number(window, "usedPercent");
		long long resets = json_integer(window, "resetsAt") * SECOND;
		if (used >= 100 && resets > transcript->resets)
			transcript->resets = resets;
		if (json_is(limits, "limitId", "codex")) /* the others are single models' */
			cJSON_AddItemToArray(windows,
			                     json_make("{length: %f, used: %f, resets: %lld}",
			                               json_number(window, "windowDurationMins") * MINUTE, used,
			                               resets));
	}
	transcript_limits(transcript, windows);
}

static void fail(struct transcript *transcript, const cJSON *error)
{
	const char *reason = json_text(error, "message");
	transcript_failed(transcript, cause_of(error, reason), reason);
}

static void retry(struct transcript *transcript, const cJSON *error)
{
	const char *details = json_string(error, "additionalDetails");
	const char *reason = details ? details : json_text(error, "message");
	transcript_retry(transcript, cause_of(error, reason), reason, 0);
}

static void complete_turn(struct transcript *transcript, const cJSON *turn)
{
	if (json_is(turn, "status", "completed"))
		transcript_done(transcript);
	else if (json_is(turn, "status", "interrupted"))
		transcript_aborted(transcript);
	else
		fail(transcript, json_get(turn, "error"));
}

static void parse_plan(struct transcript *transcript, const cJSON *plan)
{
	autojson cJSON *steps = json_copy(plan);
	json_each (step, steps)
		if (json_is(step, "status", "inProgress"))
			json_set_string(step, "status", "in_progress");
	transcript_todo(transcript, steps, "step");
}

static void parse_server(struct transcript *transcript, const char *method, const cJSON *params)
{
	if (text_equal(method, "item/agentMessage/delta")) {
		transcript_delta(transcript, json_text(params, "delta"));
	} else if (text_equal(method, "turn/started")) { /* until now, it could not be resumed */
		transcript->busy = true;
		transcript_session(transcript, json_string(params, "threadId"));
	} else if (text_equal(method, "item/started")) {
		start_item(transcript, json_get(params, "item"));
	} else if (text_equal(method, "item/completed")) {
		complete_item(transcript, json_get(params, "item"));
	} else if (text_equal(method, "turn/plan/updated")) {
		parse_plan(transcript, json_get(params, "plan"));
	} else if (text_equal(method, "thread/tokenUsage/updated")) {
		count_usage(transcript, json_get(params, "tokenUsage"));
	} else if (text_equal(method, "account/rateLimits/updated")) {
		parse_limits(transcript, json_get(params, "rateLimits"));
	} else if (text_equal(method, "error") && json_true(params, "willRetry")) {
		retry(transcript, json_get(params, "error"));
	} else if (text_equal(method, "turn/completed")) {
		complete_turn(transcript, json_get(params, "turn"));
	}
}

static void parse_exec(struct transcript *transcript, const char *type, const cJSON *line)
{
	if (text_equal(type, "thread.started")) {
		transcript->busy = true;
		transcript_session(transcript, json_string(line, "thread_id"));
	} else if (text_equal(type, "item.started")) {
		start_item(transcript, json_get(line, "item"));
	} else if (text_equal(type, "item.completed")) {
		complete_item(transcript, json_get(line, "item"));
	} else if (text_equal(type, "error") && text_starts(json_text(line, "message"), "Reconn")) {
		retry(transcript, line);
	} else if (text_equal(type, "turn.failed")) {
		fail(transcript, json_get(line, "error"));
	} else if (text_equal(type, "turn.completed")) {
		transcript->usage.input = json_number(line, "usage.input_tokens");
		transcript->usage.output = json_number(line, "usage.output_tokens");
		transcript_done(transcript);
	}
}

bool codex_is_subagent(const cJSON *line)
{
	const char *thread = json_string(line, "params.threadId");
	return thread && codex_thread && !text_equal(thread, codex_thread);
}

static void parse(struct transcript *transcript, const cJSON *line)
{
	const char *opened = json_string(line, "result.thread.id");
	if (opened) {
		replace(&codex_thread, xstrdup(opened));
		total = (struct usage){0};
	} else if (!json_get(line, "method")) {
		parse_exec(transcript, json_text(line, "type"), line);
	} else if (!codex_is_subagent(line)) {
		parse_server(transcript, json_text(line, "method"), json_get(line, "params"));
	}
}

static const struct skippable skippable[] = {
    {"{\"type\":\"item.started\"", NULL, true},
    {"{\"type\":\"item.completed\"", "\"agent_message\"", false},
    {"{\"method\":\"item/completed\"", "\"agentMessage\"", false},
    {"{\"method\":\"item/commandExecution/", NULL, false},
    {0},
};

const struct parser codex_parser = {parse, skippable};
