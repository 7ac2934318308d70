/* The driver for Pi, kept running in its rpc mode, with the extension extension.js. */
#include "driver/driver.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/parts.h"
#include "models.h"
#include "requests.h"
#include "session.h"
#include "workspace/workspace.h"

extern const struct parser pi_parser;

static char *session;
static char *memory; /* as the extension has it */
static bool just_started;
static bool run_began;     /* Pi has started a run for this prompt */
static bool prompt_queued; /* the prompt waits for a run that an extension began */

static void arguments(struct strings *argv)
{
	const char *wanted = json_string(agent_request, "session");
	if (wanted) {
		pi_session_relocate(wanted);
		strings_add(argv, "--session-id", wanted);
	} else if (json_string(agent_request, "copyOf")) {
		strings_add(argv, "--fork", json_string(agent_request, "copyOf"));
	}
	/* Pi loads skills only from a workspace that it trusts, but then runs its extensions too. */
	autofree char *own = driver_own_directory();
	autofree char *skills = format("%s%s.agents/skills", own ? own : "", own ? "/" : "");
	if (own || sandbox_enabled())
		strings_add(argv, "--approve");
	if (own || !sandbox_enabled())
		strings_add(argv, "--skill", skills);
	if (agent_request_is("terminal"))
		return;
	strings_add(argv, "--mode", "rpc", "--extension");
	strings_take(argv, program_path("libexec/claw/drivers/pi/extension.js"));
}

static bool fail_on_error(const cJSON *reply)
{
	return agent_fail_if(json_string(reply, "error"));
}

/* So that Pi does not take it for a command. */
static char *escape_slash(const char *text)
{
	return format("%s%s", *text == '/' ? " " : "", text);
}

static void prompt_accepted(const cJSON *reply)
{
	if (fail_on_error(reply))
		return;
	prompt_queued = json_is(reply, "data.disposition", "queued");
	if (!prompt_queued && !run_began)
		agent_run_started();
	/* It was an extension's command. Unless that began a run, no event will end the turn. */
	if (json_is(reply, "data.disposition", "handled") && !run_began)
		transcript_done(&agent_transcript);
	agent_release_turn();
}

static void send_prompt(const cJSON *reply)
{
	if (fail_on_error(reply))
		return;
	const char *text = json_text(agent_request, "text");
	autofree char *message =
	    json_true(agent_request, "command") ? xstrdup(text) : escape_slash(text);
	cJSON *images = image_parts(agent_request, mcp_image_part);
	if (*message == '/' && !agent_transcript.busy) /* a command's output precedes the reply */
		agent_run_started();
	agent_hold_turn();
	rpc_call(json_make("{type: prompt, message: %s, images: %p, streamingBehavior: followUp}",
	                   message, images),
	         prompt_accepted);
}

/* Pi calls a skill /skill:NAME. Here /NAME does too, as with the other agents. */
static void send_command(const cJSON *reply)
{
	const char *text = json_text(agent_request, "text");
	text += strspn(text, TEXT_SPACE "/");
	autofree char *skill = format("skill:%.*s", (int)strcspn(text, TEXT_SPACE), text);
	bool is_skill = false, is_other = false;
	json_each (command, json_get(reply, "data.commands")) {
		is_skill |= json_is(command, "name", skill);
		is_other |= json_is(command, "name", skill + strlen("skill:"));
	}
	autofree char *as_skill = format("/skill:%s", text);
	if (is_skill && !is_other)
		json_set_string(agent_request, "text", as_skill);
	send_prompt(NULL);
}

static void compacted(const cJSON *reply)
{
	const char *reason = json_text(reply, "error");
	if (text_starts(reason, "Already compacted") || text_starts(reason, "Nothing to compact"))
		agent_done(NOTHING_TO_COMPACT);
	else if (!fail_on_error(reply))
		transcript_done(&agent_transcript);
}

/* Gives the extension any new memory and the context, and then sends the prompt. */
static void send_context(const cJSON *reply)
{
	const char *context = json_text(agent_request, "context");
	if (fail_on_error(reply))
		return;
	if (agent_memory && !text_equal(memory, agent_memory)) {
		replace(&memory, xstrdup(agent_memory));
		autofree char *command = format("/claw-memory %s", memory);
		rpc_call(json_make("{type: prompt, message: %s}", command), send_context);
	} else if (agent_request_is("compact")) {
		agent_run_started();
		rpc_call(
		    json_make("{type: compact, customInstructions: %s}", json_text(agent_request, "text")),
		    compacted);
	} else if (!text_blank(context)) {
		autofree char *command = format("/claw-context %s", context);
		rpc_call(json_make("{type: prompt, message: %s}", command), send_prompt);
	} else if (json_true(agent_request, "command")) {
		rpc_call(json_make("{type: get_commands}"), send_command);
	} else {
		send_prompt(NULL);
	}
}

static void model_applied(void)
{
	send_context(NULL);
}

static void got_state(const cJSON *reply)
{
	const cJSON *state = json_get(reply, "data");
	const char *resumed = json_string(agent_request, "session");
	if (fail_on_error(reply))
		return;
	/* Given an id that it does not know, Pi makes a new session. */
	if (just_started && resumed && !json_number(state, "messageCount")) {
		agent_fail("session", "Pi has no session %s", resumed);
		return;
	}
	agent_responded();
	if (just_started)
		models_learn_defaults(state, resumed || json_get(agent_request, "copyOf"));
	just_started = false;
	replace(&session, xstrdup(json_string(state, "sessionId")));
	agent_transcript.usage.window = json_number(state, "model.contextWindow");
	model_apply();
}

static void begin(bool fresh)
{
	just_started |= fresh;
	if (fresh)
		replace(&memory, NULL);
	run_began = prompt_queued = false;
	if (agent_request_is("models check"))
		models_list();
	else
		rpc_call(json_make("{type: get_state}"), got_state);
}

static void on_line(const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (text_equal(type, "response")) {
		rpc_dispatch(json_text(line, "id"), line);
		return;
	}
	if (text_equal(type, "extension_ui_request"))
		requests_serve(line);
	run_began |= text_equal(type, "agent_start") && agent_in_run();
	if (text_equal(type, "message_start") && json_is(line, "message.role", "user") &&
	    prompt_queued) {
		prompt_queued = false;
		agent_run_started();
	}
	/* Only now is there a file from which to resume it. */
	if (text_equal(type, "message_end") && json_is(line, "message.role", "assistant"))
		transcript_session(&agent_transcript, session);
	pi_parser.parse(&agent_transcript, line);
}

static void steered(const cJSON *reply)
{
	agent_report_steer(json_true(reply, "success"));
	if (json_is(reply, "data.disposition", "started")) /* too late for the last run */
		agent_run_started();
	agent_release_turn();
}

static void steer(const char *text)
{
	autofree char *message = escape_slash(text);
	agent_hold_turn();
	rpc_call(json_make("{type: prompt, message: %s, streamingBehavior: steer}", message), steered);
}

static void interrupt(void)
{
	rpc_call(json_make("{type: clear_queue}"), NULL); /* or a steer would still run */
	rpc_call(json_make("{type: abort}"), NULL);
}

int main(int argc, char **argv)
{
	static const struct agent pi = {
	    .provider = "pi",
	    .id_key = "id",
	    .compaction_takes_text = true,
	    .files = {.directory = "sessions",
	              .setting = "models.pi.session_dir",
	              .prefix = "*/*_",
	              .suffix = ".jsonl",
	              .keys = {.id = "id", .directory = "cwd", .message = "message"},
	              .remove = "rm -f \"$sessions\"/*/*Z_\"$id\".jsonl",
	              .target = "$sessions/-$(pwd -P | tr '/:\\\\' ---)--/"
	                        "$(date -u +%Y-%m-%dT%H-%M-%S-000Z)_$id.jsonl",
	              .adapt = pi_session_import},
	    .model = {.set = models_set, .applied = model_applied},
	    .arguments = arguments,
	    .begin = begin,
	    .on_line = on_line,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &pi);
}
