#include "requests.h"

#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/questions.h"
#include "driver/read_only.h"
#include "steer.h"

static cJSON *edits; /* by item id, since the request to approve one names no file */

void requests_reset(void)
{
	cJSON_Delete(edits);
	edits = cJSON_CreateObject();
}

static void answers_sent(const cJSON *reply)
{
	if (json_get(reply, "error"))
		agent_notice("Codex had finished before your answer came. Send it again as a message.");
	agent_release_turn();
}

static void send_decision(const cJSON *line, const cJSON *answers, const char *refusal)
{
	const char *method = json_text(line, "method");
	/* A decision has no room for a reason. */
	if (refusal &&
	    (text_starts(refusal, REFUSED_WITH_REASON) || text_equal(refusal, READ_ONLY_REFUSAL)))
		codex_steer(refusal, answers_sent);
	cJSON *result;
	if (text_equal(method, "item/permissions/requestApproval")) {
		result = json_make("{permissions: %p}",
		                   refusal ? cJSON_CreateObject()
		                           : json_copy(json_get(line, "params.permissions")));
	} else if (text_equal(method, "mcpServer/elicitation/request")) {
		result = json_make("{action: %s, content: {}}", refusal ? "decline" : "accept");
	} else {
		result = json_make("{decision: %s}", refusal ? "decline" : "accept");
	}
	rpc_send(json_make("{id: %p, result: %p}", json_copy(json_get(line, "id")), result));
}

/* The parameters, without the ids and the wider grants that we never give. Caller frees. */
static cJSON *details_of(const cJSON *params)
{
	static const char left_out[] =
	    "threadId turnId itemId approvalId environmentId startedAtMs commandActions "
	    "availableDecisions proposedExecpolicyAmendment proposedNetworkPolicyAmendments";
	cJSON *details = cJSON_CreateObject();
	json_each (member, params)
		if (member->string && !text_in(member->string, left_out) && !cJSON_IsNull(member))
			json_set(details, member->string, json_copy(member));
	return details;
}

/* What it would not ask under "never": about a server's tool, or a command that no rule names. */
static bool is_routine(const char *method, const cJSON *params)
{
	return json_is(params, "_meta.codex_approval_kind", "mcp_tool_call") ||
	       (text_equal(method, "item/commandExecution/requestApproval") &&
	        !json_string(params, "reason"));
}

static bool may_change_something(const char *method, const cJSON *params)
{
	if (text_equal(method, "item/commandExecution/requestApproval"))
		return !command_only_reads(json_string(params, "command"));
	return text_ends(method, "/requestApproval") || json_get(params, "_meta.codex_approval_kind");
}

void requests_serve(const char *method, const cJSON *line)
{
	const cJSON *key = json_get(line, "id"), *params = json_get(line, "params");
	autojson cJSON *details = details_of(params);
	if (read_only() && may_change_something(method, params)) {
		send_decision(line, NULL, READ_ONLY_REFUSAL);
	} else if (agent_auto_approves && is_routine(method, params)) {
		send_decision(line, NULL, NULL);
	} else if (text_equal(method, "item/fileChange/requestApproval")) {
		cJSON *changes = json_member(edits, json_text(params, "itemId"));
		json_each (detail, changes ? details : NULL)
			json_set(changes, detail->string, json_copy(detail));
		ask_permission(key, line, "edit", changes, send_decision);
	} else if (text_ends(method, "/requestApproval")) {
		ask_permission(key, line, "shell", details, send_decision);
	} else if (json_get(params, "_meta.codex_approval_kind")) {
		autofree char *tool = /* only the message names it */
		    format("%s: %s", json_text(params, "serverName"), json_text(params, "message"));
		autojson cJSON *input =
		    json_make("{arguments: %p}", json_copy(json_get(params, "_meta.tool_params")));
		ask_permission(key, line, tool, input, send_decision);
	} else {
		agent_report_unsupported(method, json_text(params, "message"));
		rpc_send(json_make("{id: %p, error: {code: %d, message: %s}}", json_copy(key), -32601,
		                   NOT_SERVED));
	}
}

/* Its newer models ask in a message and do not wait, so the answers go to them as a steer. */
static void send_answers(const cJSON *questions, const cJSON *answers, const char *refusal)
{
	autobuf struct buf text = {0};
	const cJSON *question = json_first(questions);
	json_each (answer, answers) {
		buf_printf(&text, "%s\nAnswer: %s\n", json_text(question, "title"), answer->valuestring);
		question = question->next;
	}
	if (answers)
		codex_steer(buf_text(&text), answers_sent);
}

/* Saves an edit in the form of a tool's input: a summary of its paths, and each one's diff. */
static void keep_changes(const cJSON *item)
{
	cJSON *input = cJSON_CreateObject();
	autobuf struct buf paths = {0};
	json_each (change, json_get(item, "changes")) {
		const char *moved = json_string(change, "kind.move_path");
		buf_printf(&paths, "%s%s %s%s%s", paths.length ? ", " : "", json_text(change, "kind.type"),
		           json_text(change, "path"), moved ? " and move it to " : "", moved ? moved : "");
		json_set_string(input, json_text(change, "path"), json_text(change, "diff"));
	}
	json_set_string(input, "command", buf_text(&paths));
	json_set(edits, json_text(item, "id"), input);
}

void requests_track(const char *method, const cJSON *params)
{
	const cJSON *questions = json_get(params, "item.questions");
	if (text_equal(method, "serverRequest/resolved") && json_get(params, "requestId"))
		questions_withdraw(json_get(params, "requestId"));
	else if (text_equal(method, "item/started") && json_is(params, "item.type", "fileChange"))
		keep_changes(json_get(params, "item"));
	else if (text_equal(method, "item/completed") && json_first(questions))
		ask_questions(json_get(params, "item.id"), questions, questions, send_answers);
	else if (text_equal(method, "item/completed"))
		json_set(edits, json_text(params, "item.id"), NULL);
}
