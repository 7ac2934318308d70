/* The driver for any agent that speaks version 1 of the Agent Client Protocol. */
#include "driver/driver.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "choices.h"
#include "connection.h"
#include "driver/agent.h"
#include "driver/parts.h"
#include "driver/questions.h"
#include "driver/read_only.h"
#include "permission.h"
#include "session_commands.h"
#include "silence.h"
#include "store/settings/manifest.h"
#include "updates.h"
#include "workspace/project.h"

#define PROTOCOL_VERSION 1

static cJSON *capabilities;
static bool aborted, started_auto_approving;

static bool is_able_to(const char *path)
{
	const cJSON *value = json_get(capabilities, path);
	return cJSON_IsTrue(value) || cJSON_IsObject(value);
}

static void terminal_arguments(struct strings *argv)
{
	const char *session = json_string(agent_request, "session");
	if (session && !json_get(agent_manifest, "resume_arguments"))
		die(EX_UNAVAILABLE, "%s cannot open a session in a terminal", agent_title());
	if (session) {
		acp_add_arguments(argv, "resume_arguments");
		strings_add(argv, session);
	}
}

static void protocol_arguments(struct strings *argv)
{
	acp_add_arguments(argv, "arguments");
	started_auto_approving = json_is(agent_request, "approvals", "never");
	/* For the agent's `login` program. */
	setenv("CLAW_APPROVALS", started_auto_approving && !read_only() ? "never" : "ask", 1);
}

static void arguments(struct strings *argv)
{
	if (agent_request_is("terminal"))
		terminal_arguments(argv);
	else
		protocol_arguments(argv);
	autofree char *own = driver_own_directory();
	if (own && json_get(agent_manifest, "directory_arguments")) {
		acp_add_arguments(argv, "directory_arguments");
		strings_add(argv, own);
	}
}

static cJSON *parts_of(const char *text)
{
	return json_make("[{type: text, text: %s}]", text);
}

static void prompt_ended(const cJSON *reply);

static void send_parts(cJSON *parts)
{
	permission_cancelled = permission_refused = false;
	updates_start_run();
	acp_call("session/prompt", json_make("{prompt: %p}", parts), prompt_ended);
	agent_run_started();
	silence_restart();
}

/* Agents differ in whether inputTokens has the cached ones, but the total does. */
static void count_tokens(const cJSON *usage)
{
	double output = json_number(usage, "outputTokens") + json_number(usage, "thoughtTokens");
	double total = json_number(usage, "totalTokens");
	agent_transcript.usage.input +=
	    total > output ? total - output : json_number(usage, "inputTokens");
	agent_transcript.usage.output += output;
}

static const char *failure_in(const char *stop_reason)
{
	if (text_equal(stop_reason, "refusal"))
		return "the model refused to go on";
	if (text_equal(stop_reason, "max_tokens"))
		return "the answer reached the model's limit of tokens";
	if (text_equal(stop_reason, "max_turn_requests"))
		return "the turn reached the agent's limit of steps";
	if (text_equal(stop_reason, "cancelled"))
		return "the agent gave the turn up";
	return NULL;
}

/* Some agents end the turn at a refusal, or pass over a command that they do not know. */
static void explain_silence(void)
{
	if (permission_refused)
		transcript_message(&agent_transcript, "The agent stopped when it was told no.");
	else if (json_true(agent_request, "command"))
		transcript_message(&agent_transcript, "The agent said nothing to that command.");
}

/* An agent that has given up its retries may not say what they were for. */
static const char *cause_of_failed_prompt(const cJSON *reply)
{
	const char *cause = acp_error_cause(reply);
	autofree char *limit = text_equal(cause, "other") ? silence_take_limit() : NULL;
	return limit ? failure_cause(0, limit) : cause;
}

static void prompt_ended(const cJSON *reply)
{
	autofree char *error = acp_error(reply), *reason = permission_take_reason();
	const char *failure = failure_in(json_text(reply, "result.stopReason"));
	count_tokens(json_get(reply, "result.usage"));
	updates_end_message();
	if (aborted) {
		transcript_aborted(&agent_transcript);
	} else if (reason) {
		questions_withdraw(NULL);
		send_parts(parts_of(reason));
	} else if (error) {
		transcript_failed(&agent_transcript, cause_of_failed_prompt(reply), error);
	} else if (failure) {
		transcript_failed(&agent_transcript, "other", failure);
	} else {
		if (agent_request_is("prompt") && !agent_transcript.answer.length)
			explain_silence();
		transcript_done(&agent_transcript);
	}
}

static void add_memory(void)
{
	autobuf struct buf context = {0};
	buf_puts(&context, json_text(agent_request, "context"));
	if (agent_memory && !strstr(buf_text(&context), agent_memory))
		buf_paragraph(&context, agent_memory);
	json_set_string(agent_request, "context", buf_text(&context));
}

static void send_prompt(void)
{
	if (agent_request_is("compact")) {
		send_parts(parts_of(manifest_value(agent_manifest, "compact_command")));
		return;
	}
	if (!json_true(agent_request, "command") && updates_take_compaction())
		add_memory();
	if (json_first(json_get(agent_request, "images")) && !is_able_to("promptCapabilities.image")) {
		json_set(agent_request, "images", NULL);
		agent_notice("%s takes no images, so it gets only the file.", agent_title());
	}
	send_parts(prompt_parts(agent_request, mcp_image_part));
}

static void session_ready(const char *id, const cJSON *result, bool is_new)
{
	replace(&acp_session, xstrdup(id));
	choices_open(result, is_new);
	updates_open(is_new);
	if (agent_request_is("models")) {
		choices_report_models();
		agent_done("");
	} else if (agent_request_is("check") || choices_have_no_model()) {
		agent_report_login(!choices_have_no_model());
	} else {
		/* An id that claw cannot store gets a stand-in, which lasts as long as the agent runs. */
		autofree char *name = text_is_name(id) ? xstrdup(id) : text_digest("%s", id);
		transcript_session(&agent_transcript, name);
		choices_apply(send_prompt);
	}
}

static void session_made(const cJSON *reply)
{
	const char *id = json_string(reply, "result.sessionId");
	if (acp_fail_on_error(reply))
		return;
	if (id)
		session_ready(id, json_get(reply, "result"), !json_get(agent_request, "copyOf"));
	else
		agent_fail("other", "%s began a session with no id", agent_title());
}

/* Agents have no common error for a session that they do not know. */
static void session_resumed(const cJSON *reply)
{
	autofree char *reason = acp_error(reply);
	if (!reason)
		session_ready(json_text(agent_request, "session"), json_get(reply, "result"), false);
	else if (text_equal(acp_error_cause(reply), "other"))
		agent_fail("session", "%s", reason);
	else
		acp_fail_on_error(reply);
}

static void session_deleted(const cJSON *reply)
{
	if (json_integer(reply, "error.code") == ERROR_NOT_FOUND || !acp_fail_on_error(reply))
		agent_done("");
}

static void delete_session(const char *session)
{
	if (!is_able_to("sessionCapabilities.delete"))
		die(EX_UNAVAILABLE, "%s cannot delete a session", agent_title());
	acp_call("session/delete", json_make("{sessionId: %s}", session), session_deleted);
}

static void open_session(const char *session)
{
	bool resumes = is_able_to("sessionCapabilities.resume");
	if (session && !resumes && !is_able_to("loadSession")) {
		agent_fail("session", "%s cannot resume a session", agent_title());
		return;
	}
	autofree char *directory = project_start_directory(driver_workspace());
	autofree char *own = driver_own_directory();
	cJSON *params = json_make("{cwd: %s, mcpServers: []}", directory);
	json_set_string(params, "sessionId", session);
	if (own && is_able_to("sessionCapabilities.additionalDirectories"))
		json_set(params, "additionalDirectories", json_make("[%s]", own));
	if (session) {
		acp_call(resumes ? "session/resume" : "session/load", params, session_resumed);
	} else if (json_get(agent_request, "copyOf") && is_able_to("sessionCapabilities.fork")) {
		json_set_string(params, "sessionId", json_text(agent_request, "copyOf"));
		acp_call("session/fork", params, session_made);
	} else {
		acp_call("session/new", params, session_made);
	}
}

static void initialized(const cJSON *reply)
{
	long long version = json_integer(reply, "result.protocolVersion");
	if (acp_fail_on_error(reply))
		return;
	cJSON_Delete(capabilities);
	capabilities = json_copy(json_get(reply, "result.agentCapabilities"));
	if (version != PROTOCOL_VERSION)
		agent_fail("other", "%s speaks version %lld of the Agent Client Protocol, and claw only %d",
		           agent_title(), version, PROTOCOL_VERSION);
	else if (agent_request_is("delete"))
		delete_session(json_text(agent_request, "session"));
	else
		open_session(json_string(agent_request, "session"));
}

static void begin(bool fresh)
{
	aborted = false;
	free(permission_take_reason());
	if (fresh) {
		replace(&acp_session, NULL);
		acp_call("initialize",
		         json_make("{protocolVersion: %d, clientCapabilities: {}, "
		                   "clientInfo: {name: claw, version: %s}}",
		                   PROTOCOL_VERSION, CLAW_VERSION),
		         initialized);
	} else if (json_get(agent_manifest, "asks_by_rule") &&
	           started_auto_approving != agent_auto_approves) {
		child_end(driver_agent()); /* it reads its rules once; the turn then starts another */
	} else {
		choices_apply(send_prompt);
	}
}

static void on_line(const cJSON *line)
{
	const char *method = json_string(line, "method");
	if (!method) {
		rpc_dispatch(json_text(line, "id"), line);
	} else if (text_equal(method, "session/request_permission")) {
		permission_request(line);
	} else if (json_get(line, "id")) {
		acp_respond(line, "error",
		            json_make("{code: %d, message: %s}", ERROR_NO_METHOD, NOT_SERVED));
	} else if (text_equal(method, "session/update") && acp_session &&
	           json_is(line, "params.sessionId", acp_session)) {
		const cJSON *update = json_get(line, "params.update");
		updates_add(update);
		count_tokens(json_get(update, "_meta.usage")); /* from those with none in their result */
		silence_restart();
	}
}

static void steer(const char *text)
{
	agent_notice("%s cannot be steered, so it gets that when this turn has ended.", agent_title());
	agent_report_steer(false);
}

static void abort_prompt(void)
{
	aborted = permission_cancelled = true;
	acp_cancel();
	questions_withdraw(NULL);
}

static bool serve(const cJSON *request)
{
	if (!json_is(request, "type", "compact") || json_get(agent_manifest, "compact_command"))
		return session_commands_serve(request);
	autofree char *text = format("%s compacts only by itself. /new starts afresh.", agent_title());
	driver_done(text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct agent kind = {
	    .id_key = "id",
	    .arguments = arguments,
	    .begin = begin,
	    .on_line = on_line,
	    .steer = steer,
	    .abort = abort_prompt,
	    .serve = serve,
	};
	return agent_main(argc, argv, &kind);
}
