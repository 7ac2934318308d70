#include "updates.h"

#include "base/text/text.h"
#include "choices.h"
#include "driver/agent.h"

#define CALLS_MAX 256 /* an agent need not say that a call has ended */

static cJSON *calls; /* those that have not ended, by id */
static bool compacted;
static char *message_id;
static double session_cost; /* negative while it is unknown */

void updates_open(bool is_new_session)
{
	session_cost = is_new_session ? 0 : -1;
}

void updates_start_run(void)
{
	cJSON_Delete(calls);
	calls = cJSON_CreateObject();
}

void updates_end_message(void)
{
	agent_transcript.streaming = false;
}

static void add_chunk(const cJSON *update)
{
	const char *id = json_string(update, "messageId");
	if (!text_equal(id, message_id))
		updates_end_message();
	replace(&message_id, xstrdup(id));
	if (!agent_request_is("compact")) /* then it is the summary, which is for the model */
		transcript_delta(&agent_transcript, json_text(update, "content.text"));
}

cJSON *updates_merge_call(const cJSON *report)
{
	const char *id = json_text(report, "toolCallId");
	cJSON *call = json_member(calls, id);
	if (!call) {
		if (cJSON_GetArraySize(calls) == CALLS_MAX)
			cJSON_DeleteItemFromArray(calls, 0);
		json_set(calls, id, call = cJSON_CreateObject());
	}
	json_each (field, report)
		if (field->string && !cJSON_IsNull(field) && !text_equal(field->string, "rawOutput"))
			json_set(call, field->string, json_copy(field));
	return call;
}

void updates_forget_call(const char *id)
{
	json_set(calls, id, NULL);
}

bool updates_call_is_open(void)
{
	return json_first(calls);
}

/* While a call is pending, the model may still be writing its input. */
static void track_call(const cJSON *update)
{
	cJSON *call = updates_merge_call(update);
	updates_end_message();
	if (json_get(call, "status") && !json_is(call, "status", "pending") &&
	    !json_true(call, "shown")) {
		const char *kind = json_string(call, "kind");
		bool has_kind = kind && !text_equal(kind, "other");
		bool has_subject = tool_subject(json_get(call, "rawInput"));
		transcript_tool(&agent_transcript, has_kind ? kind : "tool",
		                json_get(call, has_kind && has_subject ? "rawInput" : "title"));
		if (cJSON_IsArray(json_get(call, "rawInput.todos"))) /* some agents send no plan */
			transcript_todo(&agent_transcript, json_get(call, "rawInput.todos"), "content");
		json_set(call, "shown", cJSON_CreateTrue());
	}
	if (text_in(json_text(call, "status"), "completed failed"))
		updates_forget_call(json_text(update, "toolCallId"));
}

static void track_usage(const cJSON *update)
{
	struct usage *usage = &agent_transcript.usage;
	compacted |= json_number(update, "used") < usage->context;
	usage->context = json_number(update, "used");
	usage->window = json_number(update, "size");
	if (!json_is(update, "cost.currency", "USD"))
		return;
	if (session_cost >= 0)
		usage->cost += json_number(update, "cost.amount") - session_cost;
	session_cost = json_number(update, "cost.amount");
}

bool updates_take_compaction(void)
{
	bool result = compacted;
	compacted = false;
	return result;
}

void updates_add(const cJSON *update)
{
	const char *kind = json_text(update, "sessionUpdate");
	if (text_equal(kind, "config_option_update"))
		choices_update(update);
	else if (text_equal(kind, "usage_update"))
		track_usage(update);
	else if (!agent_in_run()) /* such as the history, which follows a session/load */
		return;
	else if (text_equal(kind, "agent_message_chunk"))
		add_chunk(update);
	else if (text_in(kind, "tool_call tool_call_update"))
		track_call(update);
	else if (text_equal(kind, "plan"))
		transcript_todo(&agent_transcript, json_get(update, "entries"), "content");
}
