/* The driver for Pi, kept running in its rpc mode, with the extension extension.js. */
#include "driver/driver.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/parts.h"
#include "driver/questions.h"
#include "driver/read_only.h"
#include "session.h"
#include "workspace/workspace.h"

#define PERMISSION_TITLE "claw-permission "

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

static char *full_name(const cJSON *model)
{
	return format("%s/%s", json_text(model, "provider"), json_text(model, "id"));
}

static cJSON *image_part(const char *type, const char *base64)
{
	return json_make("{type: image, mimeType: %s, data: %s}", type, base64);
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
	cJSON *images = image_parts(agent_request, image_part);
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

static void was_set(const cJSON *reply)
{
	if (json_is(reply, "command", "set_model")) {
		agent_transcript.usage.window = json_number(reply, "data.contextWindow");
		model_set_current("effort", MODEL_UNKNOWN); /* Pi may have changed it to suit the model */
	}
	if (!fail_on_error(reply))
		model_apply();
}

/* An exact name wins; then a part of one, as on Pi's command line, and the newest of those. */
static void choose_model(const cJSON *reply)
{
	const char *name = model_wanted("model");
	const cJSON *best = NULL;
	int best_rank = 0;
	json_each (model, json_get(reply, "data.models")) {
		autofree char *full = full_name(model);
		autofree char *provider = format("%s/", json_text(model, "provider"));
		bool exact = text_equal(full, name) || json_is(model, "id", name);
		int rank = exact ? 4 : strcasestr(full, name) ? 2 : 0;
		rank += rank && text_starts(model_default("model"), provider);
		if (rank > best_rank || (rank && rank == best_rank &&
		                         strcmp(json_text(model, "id"), json_text(best, "id")) > 0)) {
			best = model;
			best_rank = rank;
		}
	}
	if (best)
		rpc_call(json_make("{type: set_model, provider: %s, modelId: %s}",
		                   json_text(best, "provider"), json_text(best, "id")),
		         was_set);
	else if (!json_first(json_get(reply, "data.models")))
		agent_report_login(false);
	else if (json_get(agent_request, "model"))
		agent_fail("other", "Pi has no model %s; /model lists those that it has", name);
	else
		model_apply();
}

static void set(const char *key, const char *value)
{
	if (text_equal(key, "model"))
		rpc_call(json_make("{type: get_available_models}"), choose_model);
	else
		rpc_call(json_make("{type: set_thinking_level, level: %s}", value), was_set);
}

/* Pi cannot be asked for its defaults. A new session starts with them, so they are saved then. */
static void learn_defaults(const cJSON *state, bool resumed)
{
	autofree char *path = workspace_state(driver_workspace(), "pi-defaults.json");
	autofree char *model = full_name(json_get(state, "model"));
	autojson cJSON *saved = resumed ? file_json(path) : NULL;
	autojson cJSON *current =
	    json_make("{model: %s, effort: %s}", model, json_text(state, "thinkingLevel"));
	json_each (choice, current) {
		const char *own = json_text(saved, choice->string);
		model_set_current(choice->string, choice->valuestring);
		model_set_default(choice->string, *own ? own : choice->valuestring);
	}
	autofree char *text = json_print(current);
	if (!resumed && !file_replace(path, text, FILE_UNSYNCED))
		log_info("cannot write %s: %s", path, strerror(errno));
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
		learn_defaults(state, resumed || json_get(agent_request, "copyOf"));
	just_started = false;
	replace(&session, xstrdup(json_string(state, "sessionId")));
	agent_transcript.usage.window = json_number(state, "model.contextWindow");
	model_apply();
}

static cJSON *efforts_of(const cJSON *model)
{
	static const char *const levels[] = {"off", "minimal", "low", "medium", "high", "xhigh", "max"};
	cJSON *efforts = cJSON_CreateArray();
	for (size_t i = 0; i < COUNT(levels) && json_true(model, "reasoning"); i++) {
		const cJSON *mapped = json_get(json_get(model, "thinkingLevelMap"), levels[i]);
		if (mapped ? !cJSON_IsNull(mapped) : !text_in(levels[i], "xhigh max"))
			cJSON_AddItemToArray(efforts, cJSON_CreateString(levels[i]));
	}
	return efforts;
}

/* It lists only those for which it has a key or a login. */
static void list_models(const cJSON *reply)
{
	const cJSON *models = json_get(reply, "data.models");
	if (fail_on_error(reply))
		return;
	if (agent_request_is("check") || !json_first(models)) {
		agent_report_login(json_first(models));
		return;
	}
	json_each (model, models) {
		autofree char *name = full_name(model);
		agent_report_model(name, json_text(model, "name"), efforts_of(model));
	}
	agent_done("");
}

static void begin(bool fresh)
{
	just_started |= fresh;
	if (fresh)
		replace(&memory, NULL);
	run_began = prompt_queued = false;
	if (agent_request_is("models") || agent_request_is("check"))
		rpc_call(json_make("{type: get_available_models}"), list_models);
	else
		rpc_call(json_make("{type: get_state}"), got_state);
}

static void send_answer(const cJSON *line, const cJSON *answers, const char *refusal)
{
	const char *answer = cJSON_GetStringValue(json_first(answers));
	cJSON *response = json_make("{type: extension_ui_response, id: %s}", json_text(line, "id"));
	if (text_starts(json_text(line, "title"), PERMISSION_TITLE))
		json_set_string(response, "value", answer ? answer : refusal);
	else if (!answer)
		json_set(response, "cancelled", cJSON_CreateTrue());
	else if (json_is(line, "method", "confirm"))
		json_set(response, "confirmed", cJSON_CreateBool(strcasecmp(answer, "yes") == 0));
	else
		json_set_string(response, "value", answer);
	rpc_send(response);
}

static void decide_permission(const cJSON *line, const char *tool)
{
	const char *printed = json_text(line, "placeholder");
	autojson cJSON *input = json_parse(printed, strlen(printed), NULL);
	autojson cJSON *allowed = json_make("[Allow]");
	bool reads = text_equal(tool, "bash") && command_only_reads(json_string(input, "command"));
	if (read_only() && !reads)
		send_answer(line, NULL, READ_ONLY_REFUSAL);
	else if (agent_auto_approves)
		send_answer(line, allowed, NULL);
	else
		ask_permission(json_get(line, "id"), line, tool, input, send_answer);
}

static void on_extension(const cJSON *line)
{
	const char *method = json_text(line, "method"), *title = json_text(line, "title");
	const char *message = json_text(line, "message");
	if (text_starts(title, PERMISSION_TITLE)) {
		decide_permission(line, title + strlen(PERMISSION_TITLE));
	} else if (text_in(method, "select confirm input editor")) {
		autofree char *text = format("%s%s%s", title, *message ? "\n\n" : "", message);
		autojson cJSON *questions =
		    json_make("[{question: %s, options: %p}]", text,
		              text_equal(method, "confirm") ? json_make("[Yes, No]")
		                                            : json_copy(json_get(line, "options")));
		ask_questions(json_get(line, "id"), line, questions, send_answer);
	} else if (text_equal(method, "notify") && agent_in_run()) {
		if (json_true(agent_request, "command"))
			transcript_message(&agent_transcript, message);
		else
			driver_emit(json_make("{type: note, text: %s}", message));
	}
}

static void on_line(const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (text_equal(type, "response")) {
		rpc_dispatch(json_text(line, "id"), line);
		return;
	}
	if (text_equal(type, "extension_ui_request"))
		on_extension(line);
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
	    .model = {.set = set, .applied = model_applied},
	    .arguments = arguments,
	    .begin = begin,
	    .on_line = on_line,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &pi);
}
