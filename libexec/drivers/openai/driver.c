/* The driver for Codex, kept running as its app-server. */
#include "driver/driver.h"
#include "base/log.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/background.h"
#include "driver/parts.h"
#include "driver/provider.h"
#include "driver/read_only.h"
#include "parser.h"
#include "requests.h"
#include "steer.h"
#include "thread_index.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#define OPEN_RETRY_DELAY 250 /* while the process that last had the thread closes it */
#define OPEN_TRIES 32

static struct server {
	int open_tries;
	struct timer open_again;
	cJSON *models;   /* its list, once we have needed it */
	bool starting;   /* the next turn to start is ours */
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
	thread_index_drop_if_moved();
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
	    agent_auto_approves && !read_only()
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
	if (!fail_on_error(reply) && json_is(reply, "result.turn.id", codex_turn) && server.starting) {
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
	const char *thread = session ? session : json_string(agent_request, "copyOf");
	json_set_string(params, "threadId", thread);
	json_set(params, "excludeTurns", thread ? cJSON_CreateTrue() : NULL);
	call(session  ? "thread/resume"
	     : thread ? "thread/fork"
	              : "thread/start",
	     params, thread_opened);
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
	requests_reset();
	if (fresh) {
		timer_stop(&server.open_again);
		replace(&codex_thread, NULL);
		cJSON_Delete(server.models);
		cJSON_Delete(server.commands);
		replace(&codex_turn, NULL);
		server = (struct server){.commands = cJSON_CreateObject()};
		call("initialize",
		     json_make("{clientInfo: {name: claw, version: %s}, "
		               "capabilities: {experimentalApi: true}}",
		               CLAW_VERSION),
		     initialized);
	} else {
		model_apply();
	}
}

static void track_turn(const char *method, const cJSON *params)
{
	if (text_equal(method, "turn/started")) {
		replace(&codex_turn, xstrdup(json_string(params, "turn.id")));
		if (server.starting)
			agent_run_started();
		server.starting = false;
	} else if (text_equal(method, "turn/completed")) {
		replace(&codex_turn, NULL);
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
	const cJSON *params = json_get(line, "params");
	if (method && json_get(line, "id")) {
		requests_serve(method, line);
		return;
	}
	requests_track(method, params);
	if (!codex_is_subagent(line))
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
	codex_steer(text, steered);
}

/* An interrupt alone leaves the turn's commands running. */
static void end_commands(const cJSON *reply)
{
	call("thread/backgroundTerminals/clean", json_make("{threadId: %s}", codex_thread), NULL);
}

static void interrupt(void)
{
	call("turn/interrupt", json_make("{threadId: %s, turnId: %s}", codex_thread, codex_turn),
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
