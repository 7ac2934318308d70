#include "permission.h"

#include "base/text/text.h"
#include "connection.h"
#include "driver/agent.h"
#include "driver/questions.h"
#include "driver/read_only.h"
#include "silence.h"
#include "updates.h"

bool permission_cancelled, permission_refused;
static char *reason;

char *permission_take_reason(void)
{
	char *taken = reason;
	reason = NULL;
	return taken;
}

/* By kind, as ids and order differ between agents. A lasting choice is never made. */
static void select_option(const cJSON *line, const char *kind)
{
	const char *id = NULL;
	json_each (option, permission_cancelled ? NULL : json_get(line, "params.options"))
		if (!id && json_is(option, "kind", kind))
			id = json_string(option, "optionId");
	acp_respond(
	    line, "result",
	    json_make("{outcome: {outcome: %s, optionId: %s}}", id ? "selected" : "cancelled", id));
	silence_restart();
}

static void send_decision(const cJSON *line, const cJSON *answers, const char *refusal)
{
	select_option(line, answers ? "allow_once" : "reject_once");
	if (answers)
		return;
	permission_refused = true;
	updates_forget_call(json_text(line, "params.toolCall.toolCallId"));
	if (permission_cancelled)
		return;
	if (text_starts(refusal, REFUSED_WITH_REASON))
		reason = format("[claw] Your last request was refused. %s", refusal);
	else if (text_equal(refusal, READ_ONLY_REFUSAL))
		reason = xstrdup(refusal);
	else
		return;
	permission_cancelled = true;
	acp_cancel();
}

/* All that the agent tells of a call, as a tool's input. Caller frees. */
static cJSON *input_of(const cJSON *call)
{
	const cJSON *raw = json_get(call, "rawInput");
	if (cJSON_IsObject(raw) && json_first(raw))
		return json_copy(raw);
	cJSON *input = cJSON_CreateObject();
	json_set(input, "input", cJSON_IsObject(raw) ? NULL : json_copy(raw));
	if (json_is(call, "kind", "execute"))
		json_set_string(input, "command", json_string(call, "title"));
	if (json_first(json_get(call, "content")))
		json_set(input, "content", json_copy(json_get(call, "content")));
	return input;
}

static void ask(const cJSON *line, const cJSON *call)
{
	autojson cJSON *input = input_of(call);
	const cJSON *places = json_get(call, "locations");
	const char *tool = json_is(call, "kind", "execute") ? "shell" : json_string(call, "title");
	if (json_is(call, "kind", "edit") && cJSON_GetArraySize(places) == 1) {
		if (!json_get(input, "file_path") && !json_get(input, "path"))
			json_set_string(input, "path", json_text(json_first(places), "path"));
		tool = "edit";
	}
	ask_permission(json_get(line, "id"), line, tool ? tool : "", tool ? input : NULL,
	               send_decision);
}

static bool only_reads(const cJSON *call)
{
	autojson cJSON *input = input_of(call);
	return json_is(call, "kind", "execute") ? command_only_reads(json_string(input, "command"))
	                                        : text_in(json_text(call, "kind"), "read search fetch");
}

void permission_request(const cJSON *line)
{
	if (!agent_in_run() || permission_cancelled) {
		select_option(line, "reject_once");
		return;
	}
	const cJSON *call = updates_merge_call(json_get(line, "params.toolCall"));
	bool by_rule = json_get(agent_manifest, "asks_by_rule") && !read_only();
	if (read_only() && !only_reads(call))
		send_decision(line, NULL, READ_ONLY_REFUSAL);
	else if (agent_auto_approves && !by_rule && !json_is(call, "kind", "switch_mode"))
		select_option(line, "allow_once");
	else
		ask(line, call);
}
