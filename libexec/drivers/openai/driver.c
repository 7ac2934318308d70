/* The driver for Codex, kept running as its app-server. */
#include "driver/driver.h"
#include "base/log.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/background.h"
#include "driver/parts.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "parser.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#define OPEN_RETRY_DELAY 250 /* while the process that last had the thread closes it */
#define OPEN_TRIES 32

static struct server {
	int open_tries;
	struct timer open_again;
	cJSON *models;   /* its list, once we have needed it */
	bool starting;   /* the next turn to start is ours */
	char *turn;      /* the id of the one that runs */
	cJSON *changes;  /* edits, by item id, since the request to approve one names no file */
	cJSON *commands; /* those that are running, by item id */
} server;

/* It reads a project's settings, servers, skills and rules only if it trusts the directory. */
static void trust_project(struct strings *argv)
{
	autoproject struct project project = project_of(driver_workspace());
	if (!project.desk)
		return;
	autojson cJSON *path = cJSON_CreateString(project.shown);
	autofree char *quoted = json_print(path); /* which is TOML too */
	strings_add(argv, "--config");
	strings_take(argv, format("projects={%s={trust_level=\"trusted\"}}", quoted));
}

static void arguments(struct strings *argv)
{
	const char *session = json_string(agent_request, "session");
	trust_project(argv);
	if (!provider_connectors_on())
		strings_add(argv, "--disable", "apps");
	if (!agent_request_is("terminal")) {
		strings_add(argv, "app-server");
		return;
	}
	strings_add(argv, "--no-daemon"); /* its shared server would refuse our choice of features */
	if (session)
		strings_add(argv, "resume", session);
	if (sandbox_enabled()) /* Codex's own sandbox cannot start inside ours */
		strings_add(argv, "--sandbox", "danger-full-access");
}

static void call(const char *method, cJSON *params, rpc_reply_fn *on_reply)
{
	rpc_call(json_make("{method: %s, params: %p}", method, params), on_reply);
}

static bool fail_on_error(const cJSON *reply)
{
	return agent_fail_if(json_string(reply, "error.message"));
}

/* With approvals off it still asks where a rule says so. Under "never" it would refuse instead. */
static cJSON *approval_policy(void)
{
	return json_make(
	    agent_auto_approves
	        ? "{granular: {rules: true, sandbox_approval: true, mcp_elicitations: true}}"
	        : "untrusted");
}

static cJSON *image_part(const char *type, const char *base64)
{
	autofree char *url = format("data:%s;base64,%s", type, base64);
	return json_make("{type: image, url: %s}", url);
}

static void turn_accepted(const cJSON *reply)
{
	if (!fail_on_error(reply) && json_is(reply, "result.turn.id", server.turn) && server.starting) {
		server.starting = false; /* it has joined a turn that Codex began by itself */
		agent_run_started();
	}
}

/* Codex keeps additionalContext through a compaction, so the prompt need not hold it too. */
static cJSON *memory_as_context(void)
{
	cJSON *pieces = cJSON_CreateObject();
	char *piece;
	for (int number = 0; (piece = memory_piece(agent_memory, number)); number++) {
		autofree char *key = format("claw_memory_%02d", number);
		json_set(pieces, key, json_make("{kind: application, value: %s}", piece));
		free(piece);
	}
	const char *context = json_text(agent_request, "context");
	const char *copy = json_first(pieces) ? strstr(context, agent_memory) : NULL;
	if (copy) {
		autofree char *rest =
		    format("%.*s%s", (int)(copy - context), context, copy + strlen(agent_memory));
		json_set_string(agent_request, "context", rest);
	}
	return pieces;
}

static void got_models(const cJSON *reply)
{
	server.models = json_copy(json_get(reply, "result.data"));
	json_each (entry, server.models)
		if (!model_default("model") && json_true(entry, "isDefault"))
			model_set_default("model", json_string(entry, "model"));
	model_apply();
}

static void got_config(const cJSON *reply)
{
	model_set_default("model", json_string(reply, "result.config.model"));
	model_set_default("effort", json_string(reply, "result.config.model_reasoning_effort"));
	call("model/list", json_make("{includeHidden: true}"), got_models);
}

static void find_defaults(void)
{
	call("config/read", json_make("{}"), got_config);
}

/* There is nothing to send: both go with each turn. */
static void set(const char *key, const char *value)
{
	if (text_equal(key, "model")) /* each has its own default effort */
		model_set_current("effort", MODEL_UNKNOWN);
	model_apply();
}

static void send_prompt(void)
{
	server.starting = true;
	if (agent_request_is("compact")) {
		call("thread/compact/start", json_make("{threadId: %s}", codex_thread), turn_accepted);
		return;
	}
	const char *model = model_wanted("model"), *effort = model_wanted("effort");
	json_each (entry, server.models)
		if (!effort && json_is(entry, "model", model))
			effort = json_string(entry, "defaultReasoningEffort");
	cJSON *memory = memory_as_context();
	cJSON *parts = prompt_parts(agent_request, image_part);
	call("turn/start",
	     json_make("{threadId: %s, input: %p, additionalContext: %p, model: %s, effort: %s, "
	               "approvalPolicy: %p}",
	               codex_thread, parts, memory, model, effort, approval_policy()),
	     turn_accepted);
}

/* Codex calls a skill $NAME. Here /NAME does too, as with the other agents. */
static void send_command(const cJSON *reply)
{
	const char *text = json_text(agent_request, "text");
	text += strspn(text, TEXT_SPACE "/");
	autofree char *name = xstrndup(text, strcspn(text, TEXT_SPACE));
	autofree char *as_skill = format("$%s", text);
	json_each (skill, json_get(json_first(json_get(reply, "result.data")), "skills"))
		if (json_is(skill, "name", name))
			json_set_string(agent_request, "text", as_skill);
	send_prompt();
}

static void start_turn(void)
{
	if (agent_request_is("prompt") && json_true(agent_request, "command"))
		call("skills/list", json_make("{forceReload: true}"), send_command);
	else
		send_prompt();
}

static bool is_unknown_thread(const char *reason)
{
	return strstr(reason, "no rollout found") || strstr(reason, "thread not found") ||
	       text_starts(reason, "invalid thread id") || text_starts(reason, "invalid session id");
}

static void open_thread(void *context);

static void thread_opened(const cJSON *reply)
{
	const char *reason = json_text(reply, "error.message");
	if (strstr(reason, "active writer") && server.open_tries < OPEN_TRIES) {
		if (!server.open_tries++)
			log_info("waiting, since %s", reason);
		timer_start(&server.open_again, OPEN_RETRY_DELAY, open_thread, NULL);
	} else if (agent_request_is("delete") && (!*reason || is_unknown_thread(reason))) {
		agent_done("");
	} else if (is_unknown_thread(reason)) {
		agent_fail("session", "%s", reason);
	} else if (!fail_on_error(reply)) {
		model_apply();
	}
}

/* Codex's own sandbox is off: ours confines it, and without ours it asks before it acts. */
static void open_thread(void *context)
{
	const char *session = json_string(agent_request, "session");
	if (agent_request_is("delete")) {
		call("thread/delete", json_make("{threadId: %s}", session), thread_opened);
		return;
	}
	/* An imported session would go on in the directory where it began. */
	autofree char *directory = project_start_directory(driver_workspace());
	cJSON *params = json_make("{model: %s, cwd: %s, approvalPolicy: %p, approvalsReviewer: user, "
	                          "sandbox: danger-full-access}",
	                          json_string(agent_request, "model"), directory, approval_policy());
	json_set_string(params, "threadId", session);
	json_set(params, "excludeTurns", session ? cJSON_CreateTrue() : NULL);
	call(session ? "thread/resume" : "thread/start", params, thread_opened);
}

static void list_models(const cJSON *reply)
{
	if (fail_on_error(reply))
		return;
	json_each (entry, json_get(reply, "result.data")) {
		cJSON *efforts = cJSON_CreateArray();
		json_each (effort, json_get(entry, "supportedReasoningEfforts"))
			cJSON_AddItemToArray(efforts, cJSON_CreateString(json_text(effort, "reasoningEffort")));
		agent_report_model(json_text(entry, "model"), json_text(entry, "displayName"), efforts);
	}
	agent_done("");
}

static void check_login(const cJSON *reply)
{
	if (!fail_on_error(reply))
		agent_report_login(cJSON_IsObject(json_get(reply, "result.account")) ||
		                   !json_true(reply, "result.requiresOpenaiAuth"));
}

static void initialized(const cJSON *reply)
{
	if (fail_on_error(reply))
		return;
	rpc_send(json_make("{method: initialized}"));
	autofree char *own = driver_own_directory();
	autofree char *skills = own ? format("%s/.agents/skills", own) : NULL;
	if (skills)
		call("skills/extraRoots/set", json_make("{extraRoots: [%s]}", skills), NULL);
	if (agent_request_is("models"))
		call("model/list", json_make("{limit: 1000}"), list_models);
	else if (agent_request_is("check"))
		call("account/read", json_make("{}"), check_login);
	else
		open_thread(NULL);
}

static void begin(bool fresh)
{
	cJSON_Delete(server.changes);
	if (fresh) {
		timer_stop(&server.open_again);
		replace(&codex_thread, NULL);
		cJSON_Delete(server.models);
		cJSON_Delete(server.commands);
		free(server.turn);
		server = (struct server){.commands = cJSON_CreateObject()};
	}
	server.changes = cJSON_CreateObject();
	if (fresh)
		call("initialize",
		     json_make("{clientInfo: {name: claw, version: %s}, "
		               "capabilities: {experimentalApi: true}}",
		               CLAW_VERSION),
		     initialized);
	else
		model_apply();
}

static void send_decision(const cJSON *line, const cJSON *answers, const char *refusal)
{
	const char *method = json_text(line, "method");
	cJSON *result;
	if (text_equal(method, "item/permissions/requestApproval")) {
		result =
		    json_make("{permissions: %p}", answers ? json_copy(json_get(line, "params.permissions"))
		                                           : cJSON_CreateObject());
	} else if (text_equal(method, "mcpServer/elicitation/request")) {
		result = json_make("{action: %s, content: {}}", answers ? "accept" : "decline");
	} else {
		result = json_make("{decision: %s}", answers ? "accept" : "decline");
	}
	rpc_send(json_make("{id: %p, result: %p}", json_copy(json_get(line, "id")), result));
}

/* The request's parameters, without its ids and the wider grants that we never give. Caller frees.
 */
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

static void on_request(const char *method, const cJSON *line)
{
	const cJSON *key = json_get(line, "id"), *params = json_get(line, "params");
	autojson cJSON *details = details_of(params);
	if (agent_auto_approves && is_routine(method, params)) {
		autojson cJSON *answers = json_make("[Allow]");
		send_decision(line, answers, NULL);
	} else if (text_equal(method, "item/fileChange/requestApproval")) {
		cJSON *changes = json_get(server.changes, json_text(params, "itemId"));
		json_each (detail, changes ? details : NULL)
			json_set(changes, detail->string, json_copy(detail));
		ask_permission(key, line, "edit", changes, send_decision);
	} else if (text_ends(method, "/requestApproval")) {
		ask_permission(key, line, "shell", details, send_decision);
	} else if (json_get(params, "_meta.codex_approval_kind")) {
		autojson cJSON *input =
		    json_make("{message: %s, arguments: %p}", json_text(params, "message"),
		              json_copy(json_get(params, "_meta.tool_params")));
		ask_permission(key, line, json_text(params, "serverName"), input, send_decision);
	} else {
		agent_report_unsupported(method, json_text(params, "message"));
		rpc_send(json_make("{id: %p, error: {code: %d, message: %s}}", json_copy(key), -32601,
		                   "claw does not serve this request"));
	}
}

static void steer_with(const char *text, rpc_reply_fn *on_reply)
{
	agent_hold_turn();
	call("turn/steer",
	     json_make("{threadId: %s, expectedTurnId: %s, input: [{type: text, text: %s}]}",
	               codex_thread, server.turn, text),
	     on_reply);
}

static void answers_sent(const cJSON *reply)
{
	if (json_get(reply, "error"))
		agent_notice("Codex had finished before your answer came. Send it again as a message.");
	agent_release_turn();
}

/* Its newer models ask in a message and do not wait, so the answers go to them as a steer. */
static void send_answers(const cJSON *questions, const cJSON *answers, const char *refusal)
{
	autobuf struct buf text = {0};
	const cJSON *question = json_first(questions);
	for (const cJSON *answer = json_first(answers); answer; answer = answer->next) {
		buf_printf(&text, "%s\nAnswer: %s\n", json_text(question, "title"), answer->valuestring);
		question = question->next;
	}
	if (answers)
		steer_with(buf_text(&text), answers_sent);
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
	json_set(server.changes, json_text(item, "id"), input);
}

static void track_turn(const char *method, const cJSON *params)
{
	if (text_equal(method, "turn/started")) {
		replace(&server.turn, xstrdup(json_string(params, "turn.id")));
		if (server.starting)
			agent_run_started();
		server.starting = false;
	} else if (text_equal(method, "turn/completed")) {
		replace(&server.turn, NULL);
	}
}

/* A command that outlives its turn is background work, and so is a subagent's turn. */
static void track_tasks(const char *method, const cJSON *params, bool of_subagent)
{
	const char *item = json_text(params, "item.id");
	if (text_equal(method, "item/started") && json_is(params, "item.type", "commandExecution")) {
		json_set_string(server.commands, item, json_text(params, "item.command"));
	} else if (text_equal(method, "item/completed")) {
		json_set(server.commands, item, NULL);
		background_task(item, NULL);
	} else if (of_subagent && text_in(method, "turn/started turn/completed")) {
		background_task(json_text(params, "threadId"),
		                text_equal(method, "turn/started") ? "a subagent" : NULL);
	} else if (text_equal(method, "turn/completed") &&
	           !json_is(params, "turn.status", "interrupted")) {
		json_each (command, server.commands)
			background_task(command->string, command->valuestring);
		background_report(); /* now: once the turn has ended, claw may stop an idle agent */
	}
}

static void on_line(const cJSON *line)
{
	const char *method = json_string(line, "method");
	const cJSON *params = json_get(line, "params"), *questions = json_get(params, "item.questions");
	if (method && json_get(line, "id")) {
		on_request(method, line);
		return;
	}
	if (text_equal(method, "serverRequest/resolved") && json_get(params, "requestId"))
		questions_withdraw(json_get(params, "requestId"));
	else if (text_equal(method, "item/started") && json_is(params, "item.type", "fileChange"))
		keep_changes(json_get(params, "item"));
	else if (text_equal(method, "item/completed") && json_first(questions))
		ask_questions(json_get(params, "item.id"), questions, questions, send_answers);
	else if (text_equal(method, "item/completed"))
		json_set(server.changes, json_text(params, "item.id"), NULL);
	else if (!codex_is_subagent(line))
		track_turn(method, params);
	if (method)
		track_tasks(method, params, codex_is_subagent(line));
	codex_parser.parse(&agent_transcript, line);
	if (!method)
		rpc_dispatch(json_text(line, "id"), line);
}

static void steered(const cJSON *reply)
{
	agent_report_steer(!json_get(reply, "error"));
	agent_release_turn();
}

static void steer(const char *text)
{
	steer_with(text, steered);
}

/* An interrupt alone leaves the turn's commands running. */
static void end_commands(const cJSON *reply)
{
	call("thread/backgroundTerminals/clean", json_make("{threadId: %s}", codex_thread), NULL);
}

static void interrupt(void)
{
	call("turn/interrupt", json_make("{threadId: %s, turnId: %s}", codex_thread, server.turn),
	     end_commands);
}

int main(int argc, char **argv)
{
	static const struct agent codex = {
	    .provider = "openai",
	    .id_key = "id",
	    .files = {.directory = "sessions",
	              .prefix = "*/*/*/rollout-*-",
	              .suffix = ".jsonl",
	              .keys = {.id = "payload.id",
	                       .directory = "payload.cwd",
	                       .message = "payload",
	                       .subagent = "payload.source.subagent"},
	              .target = "$sessions/$name"},
	    .model = {find_defaults, set, start_turn},
	    .arguments = arguments,
	    .begin = begin,
	    .on_line = on_line,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &codex);
}
