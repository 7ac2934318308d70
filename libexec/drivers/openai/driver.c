/* The driver for Codex, kept warm as its app-server. */
#include "base/log.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/background.h"
#include "driver/parts.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "workspace/workspace.h"

#define WRITER_PAUSE 250 /* while the thread's last process lets go of it */
#define WRITER_TRIES 32

static struct server {
	int open_tries;
	struct timer open_again;
	bool overridden;         /* the thread may have a model or an effort that is not Codex's own */
	cJSON *config, *catalog; /* which say what its own are */
	bool starting;           /* the next turn to start is ours */
	char *turn;              /* the one that runs */
	cJSON *changes;          /* by item: a request to approve them names no file */
	cJSON *commands;         /* by item: those that have started, and not ended */
} server;

static void arguments(struct strings *argv)
{
	const char *session = json_string(agent_request, "session");
	if (!provider_connectors_on())
		strings_add(argv, "--disable", "apps");
	if (!agent_serving("terminal")) {
		strings_add(argv, "app-server");
		return;
	}
	strings_add(argv, "--no-daemon"); /* its shared server would refuse our choice of features */
	if (session)
		strings_add(argv, "resume", session);
	if (sandbox_enabled()) /* in which its own cannot start */
		strings_add(argv, "--sandbox", "danger-full-access");
}

static void call(const char *method, cJSON *params, void (*replied)(const cJSON *reply))
{
	agent_call(json_make("{method: %s, params: %p}", method, params), replied);
}

static bool refused(const cJSON *reply)
{
	return agent_refused(json_string(reply, "error.message"));
}

static const char *approval_policy(void)
{
	return agent_acts_freely ? "never" : "untrusted";
}

static cJSON *image_part(const char *type, const char *base64)
{
	autofree char *url = format("data:%s;base64,%s", type, base64);
	return json_make("{type: image, url: %s}", url);
}

static void turn_accepted(const cJSON *reply)
{
	if (!refused(reply) && json_is(reply, "result.turn.id", server.turn) && server.starting) {
		server.starting = false; /* it has joined a turn that Codex began by itself */
		agent_running();
	}
}

/* A model and an effort stick to the thread, so to go without is to name Codex's own. */
static void choose(const char **model, const char **effort)
{
	if (!*model)
		*model = json_string(server.config, "model");
	if (!*effort)
		*effort = json_string(server.config, "model_reasoning_effort");
	json_each (entry, server.catalog) {
		if (!*model && json_true(entry, "isDefault"))
			*model = json_string(entry, "model");
		if (!*effort && json_is(entry, "model", *model))
			*effort = json_string(entry, "defaultReasoningEffort");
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

static void start_turn(void);

static void got_catalog(const cJSON *reply)
{
	server.catalog = json_copy(json_get(reply, "result.data"));
	server.overridden = false;
	start_turn();
}

static void got_config(const cJSON *reply)
{
	server.config = json_make("{model: %s, model_reasoning_effort: %s}",
	                          json_string(reply, "result.config.model"),
	                          json_string(reply, "result.config.model_reasoning_effort"));
	call("model/list", json_make("{includeHidden: true}"), got_catalog);
}

static void start_turn(void)
{
	const char *model = json_string(agent_request, "model");
	const char *effort = json_string(agent_request, "effort");
	if (server.overridden && !server.config && !(model && effort)) {
		call("config/read", json_make("{}"), got_config);
		return;
	}
	server.starting = true;
	if (agent_serving("compact")) {
		call("thread/compact/start", json_make("{threadId: %s}", agent_transcript.thread),
		     turn_accepted);
		return;
	}
	server.overridden |= model || effort;
	choose(&model, &effort);
	cJSON *memory = memory_as_context();
	cJSON *parts = prompt_parts(agent_request, image_part);
	call("turn/start",
	     json_make("{threadId: %s, input: %p, additionalContext: %p, model: %s, effort: %s, "
	               "approvalPolicy: %s}",
	               agent_transcript.thread, parts, memory, model, effort, approval_policy()),
	     turn_accepted);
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
	if (strstr(reason, "active writer") && server.open_tries < WRITER_TRIES) {
		if (!server.open_tries++)
			log_info("waiting, since %s", reason);
		timer_start(&server.open_again, WRITER_PAUSE, open_thread, NULL);
	} else if (agent_serving("delete") && (!*reason || is_unknown_thread(reason))) {
		agent_done("");
	} else if (is_unknown_thread(reason)) {
		agent_fail("session", "%s", reason);
	} else if (!refused(reply)) {
		start_turn();
	}
}

/* Its own sandbox is off: ours confines it, and without ours it asks before it acts. */
static void open_thread(void *context)
{
	const char *session = json_string(agent_request, "session");
	if (agent_serving("delete")) {
		call("thread/delete", json_make("{threadId: %s}", session), thread_opened);
		return;
	}
	server.overridden = session;
	cJSON *params = json_make("{model: %s, approvalPolicy: %s, approvalsReviewer: user, "
	                          "sandbox: danger-full-access}",
	                          json_string(agent_request, "model"), approval_policy());
	json_set_string(params, "threadId", session);
	json_set(params, "excludeTurns", session ? cJSON_CreateTrue() : NULL);
	call(session ? "thread/resume" : "thread/start", params, thread_opened);
}

static void list_models(const cJSON *reply)
{
	if (refused(reply))
		return;
	json_each (entry, json_get(reply, "result.data")) {
		cJSON *efforts = cJSON_CreateArray();
		json_each (effort, json_get(entry, "supportedReasoningEfforts"))
			cJSON_AddItemToArray(efforts, cJSON_CreateString(json_text(effort, "reasoningEffort")));
		agent_offer_model(json_text(entry, "model"), json_text(entry, "displayName"), efforts);
	}
	agent_done("");
}

static void check_login(const cJSON *reply)
{
	if (!refused(reply))
		agent_checked(cJSON_IsObject(json_get(reply, "result.account")) ||
		              !json_true(reply, "result.requiresOpenaiAuth"));
}

static void initialized(const cJSON *reply)
{
	if (refused(reply))
		return;
	agent_tell(json_make("{method: initialized}"));
	if (agent_serving("models"))
		call("model/list", json_make("{limit: 1000}"), list_models);
	else if (agent_serving("check"))
		call("account/read", json_make("{}"), check_login);
	else
		open_thread(NULL);
}

static void begin(bool fresh)
{
	cJSON_Delete(server.changes);
	if (fresh) {
		timer_stop(&server.open_again);
		cJSON_Delete(server.config);
		cJSON_Delete(server.catalog);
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
		start_turn();
}

static void give_decision(const cJSON *asked, const cJSON *answers, const char *refusal)
{
	const char *method = json_text(asked, "method");
	cJSON *result;
	if (text_equal(method, "item/permissions/requestApproval")) {
		result = json_make("{permissions: %p}",
		                   answers ? json_copy(json_get(asked, "params.permissions"))
		                           : cJSON_CreateObject());
	} else if (text_equal(method, "mcpServer/elicitation/request")) {
		result = json_make("{action: %s, content: {}}", answers ? "accept" : "decline");
	} else {
		result = json_make("{decision: %s}", answers ? "accept" : "decline");
	}
	agent_tell(json_make("{id: %p, result: %p}", json_copy(json_get(asked, "id")), result));
}

/* All that a request says, but for its ids and what a plain yes does not grant. Caller frees. */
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

/* Under the policy `never` it asks only what needs a person, so nothing here is allowed unseen. */
static void hear_request(const char *method, const cJSON *line)
{
	const cJSON *key = json_get(line, "id"), *params = json_get(line, "params");
	autojson cJSON *details = details_of(params);
	if (text_equal(method, "item/fileChange/requestApproval")) {
		cJSON *changes = json_get(server.changes, json_text(params, "itemId"));
		json_each (detail, changes ? details : NULL)
			json_set(changes, detail->string, json_copy(detail));
		asking_permission(key, line, "edit", changes, give_decision);
	} else if (text_ends(method, "/requestApproval")) {
		asking_permission(key, line, "shell", details, give_decision);
	} else if (json_get(params, "_meta.codex_approval_kind")) {
		autojson cJSON *input =
		    json_make("{message: %s, arguments: %p}", json_text(params, "message"),
		              json_copy(json_get(params, "_meta.tool_params")));
		asking_permission(key, line, json_text(params, "serverName"), input, give_decision);
	} else {
		agent_declined(method, json_text(params, "message"));
		agent_tell(json_make("{id: %p, error: {code: %d, message: %s}}", json_copy(key), -32601,
		                     "claw does not serve this request"));
	}
}

static void join_turn(const char *text, void (*replied)(const cJSON *reply))
{
	agent_hold();
	call("turn/steer",
	     json_make("{threadId: %s, expectedTurnId: %s, input: [{type: text, text: %s}]}",
	               agent_transcript.thread, server.turn, text),
	     replied);
}

static void answers_joined(const cJSON *reply)
{
	if (json_get(reply, "error"))
		agent_notice("Codex had finished before your answer came. Send it again as a message.");
	agent_release();
}

/* Its newer models ask in a message and work on, so an answer is one more message to them. */
static void join_answers(const cJSON *questions, const cJSON *answers, const char *refusal)
{
	autobuf struct buf text = {0};
	const cJSON *question = json_first(questions);
	for (const cJSON *answer = json_first(answers); answer; answer = answer->next) {
		buf_printf(&text, "%s\nAnswer: %s\n", json_text(question, "title"), answer->valuestring);
		question = question->next;
	}
	if (answers)
		join_turn(buf_text(&text), answers_joined);
}

/* As a tool's input: every path first, and then each one's diff. */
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

static void follow_turn(const char *method, const cJSON *params)
{
	if (text_equal(method, "turn/started")) {
		replace(&server.turn, xstrdup(json_string(params, "turn.id")));
		if (server.starting)
			agent_running();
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
		background_report(); /* before the turn's end, after which claw may end us */
	}
}

static void hear(const cJSON *line)
{
	const char *method = json_string(line, "method");
	const cJSON *params = json_get(line, "params"), *questions = json_get(params, "item.questions");
	if (method && json_get(line, "id")) {
		hear_request(method, line);
		return;
	}
	if (text_equal(method, "serverRequest/resolved") && json_get(params, "requestId"))
		asking_withdraw(json_get(params, "requestId"));
	else if (text_equal(method, "item/started") && json_is(params, "item.type", "fileChange"))
		keep_changes(json_get(params, "item"));
	else if (text_equal(method, "item/completed") && json_first(questions))
		asking_questions(json_get(params, "item.id"), questions, questions, join_answers);
	else if (text_equal(method, "item/completed"))
		json_set(server.changes, json_text(params, "item.id"), NULL);
	else if (!codex_is_subagent(&agent_transcript, line))
		follow_turn(method, params);
	if (method)
		track_tasks(method, params, codex_is_subagent(&agent_transcript, line));
	codex_hear(&agent_transcript, line);
	if (!method)
		agent_replied(json_text(line, "id"), line);
}

static void steered(const cJSON *reply)
{
	agent_steered(!json_get(reply, "error"));
	agent_release();
}

static void steer(const char *text)
{
	join_turn(text, steered);
}

/* An interrupt alone leaves the turn's commands running. */
static void end_commands(const cJSON *reply)
{
	call("thread/backgroundTerminals/clean", json_make("{threadId: %s}", agent_transcript.thread),
	     NULL);
}

static void interrupt(void)
{
	call("turn/interrupt",
	     json_make("{threadId: %s, turnId: %s}", agent_transcript.thread, server.turn),
	     end_commands);
}

int main(int argc, char **argv)
{
	static const struct agent codex = {
	    .provider = "openai",
	    .name = "Codex",
	    .package = "@openai/codex",
	    .login_hint = "run `codex login`, or pipe a key to `codex login --with-api-key`",
	    .id_key = "id",
	    .archive = {.sessions = "sessions",
	                .before = "*/*/*/rollout-*-",
	                .after = ".jsonl",
	                .target = "$sessions/$name"},
	    .arguments = arguments,
	    .begin = begin,
	    .hear = hear,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &codex);
}
