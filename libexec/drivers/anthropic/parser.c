/* Parses Claude Code's stream-json output. */
#include "driver/transcript.h"

#include "base/process/clock.h"
#include "base/text/text.h"

#define TASKS_MAX 200

/* The session's to-do list by task id, as far as this process has seen it. */
static cJSON *tasks;

static void forget_tasks(void)
{
	cJSON_Delete(tasks);
	tasks = NULL;
}

/* `change` may have a subject and a status. A task from before a restart has only its id. */
static void update_task(const char *id, const cJSON *change)
{
	if (!tasks)
		tasks = cJSON_CreateObject();
	cJSON *task = json_member(tasks, id);
	if (json_is(change, "status", "deleted") || (!task && cJSON_GetArraySize(tasks) >= TASKS_MAX)) {
		json_set(tasks, id, NULL);
		return;
	}
	autofree char *unnamed = format("Task %s", id);
	if (!task)
		json_set(tasks, id, task = json_make("{subject: %s, status: pending}", unnamed));
	if (json_string(change, "subject"))
		json_set_string(task, "subject", json_string(change, "subject"));
	if (json_string(change, "status"))
		json_set_string(task, "status", json_string(change, "status"));
}

static bool all_tasks_completed(void)
{
	json_each (task, tasks)
		if (!json_is(task, "status", "completed"))
			return false;
	return true;
}

static void parse_tool_use(struct transcript *transcript, const char *name, const cJSON *input)
{
	if (text_equal(name, "TodoWrite")) {
		transcript_todo(transcript, json_get(input, "todos"), "content");
	} else if (text_equal(name, "TaskUpdate")) {
		update_task(json_text(input, "taskId"), input);
		transcript_todo(transcript, tasks, "subject");
	} else if (!text_equal(name, "TaskCreate")) { /* only its result has the id */
		transcript_tool(transcript, name, input);
	}
}

/* Of TaskCreate, TaskGet or TaskList. */
static void parse_tool_result(struct transcript *transcript, const cJSON *result)
{
	const cJSON *one = json_get(result, "task"), *all = json_get(result, "tasks");
	if (!json_string(one, "subject") && !json_string(json_first(all), "subject"))
		return;
	if (all || (!json_get(one, "status") && all_tasks_completed())) /* a new list begins */
		forget_tasks();
	if (one)
		update_task(json_text(one, "id"), one);
	json_each (task, all)
		update_task(json_text(task, "id"), task);
	transcript_todo(transcript, tasks, "subject");
}

static void parse_system(struct transcript *transcript, const cJSON *line)
{
	/* Only init names the session: a result that refuses to resume one carries a useless new id. */
	if (json_is(line, "subtype", "init")) {
		transcript->busy = true;
		if (!json_is(line, "session_id", transcript->session ? transcript->session : ""))
			forget_tasks();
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
			parse_tool_use(transcript, json_text(block, "name"), json_get(block, "input"));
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
	else if (text_equal(type, "user"))
		parse_tool_result(transcript, json_get(line, "tool_use_result"));
	else if (text_equal(type, "system"))
		parse_system(transcript, line);
	else if (text_equal(type, "rate_limit_event"))
		parse_limits(transcript, json_get(line, "rate_limit_info"));
	else if (text_equal(type, "result"))
		parse_result(transcript, line);
}

static const struct skippable skippable[] = {
    {"{\"type\":\"stream_event\"", NULL, true},
    {"{\"type\":\"user\"", "\"tool_use_result\":{\"task", false},
    {0},
};

const struct parser claude_parser = {parse, skippable};
