#include "requests.h"

#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/parts.h"
#include "driver/questions.h"
#include "driver/read_only.h"

/* A subagent's tools are checked like its parent's. */
#define READING_TOOLS                                                                              \
	"Agent AskUserQuestion Glob Grep LSP ListMcpResourcesTool Read ReadMcpResourceTool Skill "     \
	"TaskCreate TaskGet TaskList TaskUpdate TodoWrite ToolSearch WebFetch WebSearch"

static bool planning;

/* It will call back before a tool, and for each piece of memory after a compaction. */
cJSON *requests_hooks(void)
{
	cJSON *ids = cJSON_CreateArray();
	for (int number = 0; number < MEMORY_PIECES; number++) {
		autofree char *id = format("%d", number);
		cJSON_AddItemToArray(ids, cJSON_CreateString(id));
	}
	return json_make("{PreToolUse: [{matcher: %s, hookCallbackIds: [tool]}], "
	                 "SessionStart: [{matcher: compact, hookCallbackIds: %p}]}",
	                 read_only() ? "*" : "Bash", ids);
}

void requests_set_planning(bool is_on)
{
	planning = questions_ask_each_time = is_on;
}

static void respond(const cJSON *line, cJSON *response)
{
	rpc_send(json_make(
	    "{type: control_response, response: {subtype: success, request_id: %s, response: %p}}",
	    json_text(line, "request_id"), response));
}

/* Sends no updatedInput: printing the arguments again could change them, as with large numbers. */
static void send_decision(const cJSON *line, const cJSON *answers, const char *refusal)
{
	respond(line, refusal ? json_make("{behavior: deny, message: %s}", refusal)
	                      : json_make("{behavior: allow}"));
}

static void send_answers(const cJSON *line, const cJSON *answers, const char *refusal)
{
	if (refusal) {
		send_decision(line, NULL, refusal);
		return;
	}
	const cJSON *questions = json_get(line, "request.input.questions");
	cJSON *by_question = cJSON_CreateObject();
	int index = 0;
	json_each (question, questions)
		json_set(by_question, json_text(question, "question"),
		         json_copy(cJSON_GetArrayItem(answers, index++)));
	respond(line, json_make("{behavior: allow, updatedInput: {questions: %p, answers: %p}}",
	                        json_copy(questions), by_question));
}

/* With no plan file, the model has been told to give its plan in its reply. */
static void show_plan(const cJSON *key, const cJSON *line)
{
	const char *plan = json_text(line, "request.input.plan");
	if (text_blank(plan))
		plan = buf_text(&agent_transcript.answer);
	autofree char *text = format("Allow the agent to carry out this plan?\n\n%s",
	                             text_blank(plan) ? "(It has written none.)" : plan);
	ask_approval(key, line, text, send_decision);
}

/* Even with approvals off, it must not act before its plan is approved, or against a rule. */
static bool needs_the_user(const cJSON *request)
{
	return !agent_auto_approves || json_true(request, "requires_user_interaction") ||
	       text_in(json_text(request, "decision_reason_type"), "rule hook subcommandResults") ||
	       json_get(request, "matched_ask_rule") ||
	       (planning && !text_in(json_text(request, "tool_name"), "WebFetch WebSearch"));
}

static bool is_forbidden(const char *tool, const cJSON *input)
{
	if (!read_only())
		return false;
	if (text_equal(tool, "Bash"))
		return !command_only_reads(json_string(input, "command"));
	return !text_in(tool, READING_TOOLS) || json_get(input, "isolation"); /* a new work tree */
}

/*
 * A request about a compound command does not say whether a rule caused it. So commands are allowed
 * here, in a hook, after which only those that a rule objects to still cause a request. A refusal
 * here holds even against a rule that allows the tool.
 */
static void check_tool(const cJSON *line)
{
	const cJSON *use = json_get(line, "request.input");
	bool forbidden = is_forbidden(json_text(use, "tool_name"), json_get(use, "tool_input"));
	bool allowed = agent_auto_approves && json_is(use, "tool_name", "Bash") &&
	               !json_is(use, "permission_mode", "plan");
	respond(line,
	        forbidden || allowed
	            ? json_make("{hookSpecificOutput: {hookEventName: PreToolUse, "
	                        "permissionDecision: %s, permissionDecisionReason: %s}}",
	                        forbidden ? "deny" : "allow", forbidden ? READ_ONLY_REFUSAL : NULL)
	            : cJSON_CreateObject());
}

static void send_memory(const cJSON *line)
{
	int number = (int)strtol(json_text(line, "request.callback_id"), NULL, 10);
	autofree char *piece = memory_piece(agent_memory, number);
	respond(line,
	        json_make("{hookSpecificOutput: {hookEventName: SessionStart, additionalContext: %s}}",
	                  piece));
}

void requests_serve(const cJSON *line)
{
	const cJSON *key = json_get(line, "request_id"), *request = json_get(line, "request");
	const char *tool = json_text(request, "tool_name");
	if (json_is(request, "callback_id", "tool")) {
		check_tool(line);
	} else if (json_is(request, "subtype", "hook_callback")) {
		send_memory(line);
	} else if (!json_is(request, "subtype", "can_use_tool")) {
		agent_report_unsupported(json_text(request, "subtype"), json_text(request, "message"));
		rpc_send(json_make(
		    "{type: control_response, response: {subtype: error, request_id: %p, error: %s}}",
		    json_copy(key), NOT_SERVED));
	} else if (is_forbidden(tool, json_get(request, "input"))) { /* if hooks are turned off */
		send_decision(line, NULL, READ_ONLY_REFUSAL);
	} else if (text_equal(tool, "AskUserQuestion")) {
		ask_questions(key, line, json_get(request, "input.questions"), send_answers);
	} else if (text_equal(tool, "ExitPlanMode")) {
		show_plan(key, line);
	} else if (needs_the_user(request)) {
		ask_permission(key, line, tool, json_get(request, "input"), send_decision);
	} else {
		send_decision(line, NULL, NULL);
	}
}
