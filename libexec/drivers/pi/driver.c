/* The driver for Pi, kept warm in its rpc mode, with the extension extension.js. */
#include "driver/driver.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/parts.h"
#include "driver/questions.h"
#include "workspace/workspace.h"

#define PERMISSION_TITLE "claw-permission "

static cJSON *current; /* {model, effort, memory}: as Pi has them, or as it was asked for them */
static cJSON *usual;   /* the first two, for a new session */
static char *session;
static bool just_started;
static bool began_a_run;  /* for this prompt */
static bool behind_a_run; /* the prompt waits for a run that an extension began */

static void arguments(struct strings *argv)
{
	const char *wanted = json_string(agent_request, "session");
	if (wanted)
		strings_add(argv, "--session-id", wanted);
	/* Untrusted, a workspace gives no skills; trusted, it may hold extensions that ask nobody. */
	if (sandbox_enabled())
		strings_add(argv, "--approve");
	else
		strings_add(argv, "--skill", ".agents/skills");
	if (agent_serving("terminal"))
		return;
	strings_add(argv, "--mode", "rpc", "--extension");
	strings_take(argv, program_path("libexec/claw/drivers/pi/extension.js"));
}

static bool refused(const cJSON *reply)
{
	return agent_refused(json_string(reply, "error"));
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
static char *disarmed(const char *text)
{
	return format("%s%s", *text == '/' ? " " : "", text);
}

static void prompt_accepted(const cJSON *reply)
{
	if (refused(reply))
		return;
	behind_a_run = json_is(reply, "data.disposition", "queued");
	if (!behind_a_run && !began_a_run)
		agent_running();
	/* An extension's command, after which nothing will settle unless it began a run. */
	if (json_is(reply, "data.disposition", "handled") && !began_a_run)
		transcript_done(&agent_transcript);
	agent_release();
}

static void send_prompt(const cJSON *reply)
{
	if (refused(reply))
		return;
	const char *text = json_text(agent_request, "text");
	autofree char *message = json_true(agent_request, "command") ? xstrdup(text) : disarmed(text);
	cJSON *images = image_parts(agent_request, image_part);
	if (*message == '/' && !agent_transcript.busy) /* a command speaks before it is accepted */
		agent_running();
	agent_hold();
	agent_call(json_make("{type: prompt, message: %s, images: %p, streamingBehavior: followUp}",
	                     message, images),
	           prompt_accepted);
}

static void compacted(const cJSON *reply)
{
	const char *reason = json_text(reply, "error");
	if (text_starts(reason, "Already compacted") || text_starts(reason, "Nothing to compact"))
		agent_done(NOTHING_TO_COMPACT);
	else if (!refused(reply))
		transcript_done(&agent_transcript);
}

static const char *wanted(const char *key)
{
	const char *asked = json_string(agent_request, key);
	return asked ? asked : json_string(usual, key);
}

static void prepare(const cJSON *reply);

static void model_set(const cJSON *reply)
{
	agent_transcript.usage.window = json_number(reply, "data.contextWindow");
	json_set(current, "effort", NULL); /* which a model may have changed */
	prepare(reply);
}

/* An exact name wins; then a part of one, as on Pi's command line, and the newest of those. */
static void choose_model(const cJSON *reply)
{
	const char *name = wanted("model");
	const cJSON *best = NULL;
	int best_rank = 0;
	json_each (model, json_get(reply, "data.models")) {
		autofree char *full = full_name(model);
		autofree char *provider = format("%s/", json_text(model, "provider"));
		bool exact = text_equal(full, name) || json_is(model, "id", name);
		int rank = exact ? 4 : strcasestr(full, name) ? 2 : 0;
		rank += rank && text_starts(json_text(usual, "model"), provider);
		if (rank > best_rank || (rank && rank == best_rank &&
		                         strcmp(json_text(model, "id"), json_text(best, "id")) > 0)) {
			best = model;
			best_rank = rank;
		}
	}
	if (best)
		agent_call(json_make("{type: set_model, provider: %s, modelId: %s}",
		                     json_text(best, "provider"), json_text(best, "id")),
		           model_set);
	else if (!json_first(json_get(reply, "data.models")))
		agent_checked(false);
	else if (json_get(agent_request, "model"))
		agent_fail("other", "Pi has no model %s; /model lists those that it has", name);
	else
		prepare(NULL);
}

static bool must_change(const char *key)
{
	if (!wanted(key) || json_is(current, key, wanted(key)))
		return false;
	json_set_string(current, key, wanted(key));
	return true;
}

/* One step at a time, until the agent is as the request wants it. */
static void prepare(const cJSON *reply)
{
	const char *context = json_text(agent_request, "context");
	autofree char *command = format("/claw-context %s", context);
	if (refused(reply))
		return;
	if (must_change("model")) {
		agent_call(json_make("{type: get_available_models}"), choose_model);
	} else if (must_change("effort")) {
		agent_call(json_make("{type: set_thinking_level, level: %s}", wanted("effort")), prepare);
	} else if (must_change("memory")) {
		autofree char *remember = format("/claw-memory %s", wanted("memory"));
		agent_call(json_make("{type: prompt, message: %s}", remember), prepare);
	} else if (agent_serving("compact")) {
		agent_running();
		agent_call(
		    json_make("{type: compact, customInstructions: %s}", json_text(agent_request, "text")),
		    compacted);
	} else if (!text_blank(context)) {
		agent_call(json_make("{type: prompt, message: %s}", command), send_prompt);
	} else {
		send_prompt(NULL);
	}
}

/* A session keeps the last model that it was given, so only a new one shows Pi's own choice. */
static void learn_models(const cJSON *state, bool resumed)
{
	autofree char *path = workspace_state(driver_workspace(), "pi-defaults.json");
	autofree char *model = full_name(json_get(state, "model"));
	cJSON_Delete(current);
	cJSON_Delete(usual);
	current = json_make("{model: %s, effort: %s}", model, json_string(state, "thinkingLevel"));
	usual = resumed ? file_json(path) : NULL;
	if (!usual)
		usual = json_copy(current);
	autofree char *text = json_print(usual);
	if (!resumed && !file_replace(path, text, FILE_FLEETING))
		log_info("cannot write %s: %s", path, strerror(errno));
}

static void got_state(const cJSON *reply)
{
	const cJSON *state = json_get(reply, "data");
	const char *resumed = json_string(agent_request, "session");
	if (refused(reply))
		return;
	if (just_started && resumed &&
	    !json_number(state, "messageCount")) { /* it has made a new one */
		agent_fail("session", "Pi has no session %s", resumed);
		return;
	}
	agent_awake();
	if (just_started)
		learn_models(state, resumed);
	replace(&session, xstrdup(json_string(state, "sessionId")));
	agent_transcript.usage.window = json_number(state, "model.contextWindow");
	prepare(NULL);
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
	if (refused(reply))
		return;
	if (agent_serving("check") || !json_first(models)) {
		agent_checked(json_first(models));
		return;
	}
	json_each (model, models) {
		autofree char *name = full_name(model);
		agent_offer_model(name, json_text(model, "name"), efforts_of(model));
	}
	agent_done("");
}

static void begin(bool fresh)
{
	just_started = fresh;
	began_a_run = behind_a_run = false;
	if (agent_serving("models") || agent_serving("check"))
		agent_call(json_make("{type: get_available_models}"), list_models);
	else
		agent_call(json_make("{type: get_state}"), got_state);
}

static void give_answer(const cJSON *asked, const cJSON *answers, const char *refusal)
{
	const char *answer = cJSON_GetStringValue(json_first(answers));
	cJSON *response = json_make("{type: extension_ui_response, id: %s}", json_text(asked, "id"));
	if (text_starts(json_text(asked, "title"), PERMISSION_TITLE))
		json_set_string(response, "value", answer ? answer : refusal);
	else if (!answer)
		json_set(response, "cancelled", cJSON_CreateTrue());
	else if (json_is(asked, "method", "confirm"))
		json_set(response, "confirmed", cJSON_CreateBool(strcasecmp(answer, "yes") == 0));
	else
		json_set_string(response, "value", answer);
	agent_tell(response);
}

static void hear_extension(const cJSON *line)
{
	const char *method = json_text(line, "method"), *title = json_text(line, "title");
	const char *message = json_text(line, "message");
	if (text_starts(title, PERMISSION_TITLE) && agent_acts_freely) {
		autojson cJSON *answers = json_make("[Allow]");
		give_answer(line, answers, NULL);
	} else if (text_starts(title, PERMISSION_TITLE)) {
		const char *printed = json_text(line, "placeholder");
		autojson cJSON *input = json_parse(printed, strlen(printed), NULL);
		asking_permission(json_get(line, "id"), line, title + strlen(PERMISSION_TITLE), input,
		                  give_answer);
	} else if (text_in(method, "select confirm input editor")) {
		autofree char *text = format("%s%s%s", title, *message ? "\n\n" : "", message);
		autojson cJSON *questions =
		    json_make("[{question: %s, options: %p}]", text,
		              text_equal(method, "confirm") ? json_make("[Yes, No]")
		                                            : json_copy(json_get(line, "options")));
		asking_questions(json_get(line, "id"), line, questions, give_answer);
	} else if (text_equal(method, "notify") && agent_is_running()) {
		if (json_true(agent_request, "command"))
			transcript_message(&agent_transcript, message);
		else
			driver_emit(json_make("{type: note, text: %s}", message));
	}
}

static void hear(const cJSON *line)
{
	const char *type = json_text(line, "type");
	if (text_equal(type, "response")) {
		agent_replied(json_text(line, "id"), line);
		return;
	}
	if (text_equal(type, "extension_ui_request"))
		hear_extension(line);
	began_a_run |= text_equal(type, "agent_start") && agent_is_running();
	if (text_equal(type, "message_start") && json_is(line, "message.role", "user") &&
	    behind_a_run) {
		behind_a_run = false;
		agent_running();
	}
	/* Only now is there a file from which to resume it. */
	if (text_equal(type, "message_end") && json_is(line, "message.role", "assistant"))
		transcript_session(&agent_transcript, session);
	pi_hear(&agent_transcript, line);
}

static void steered(const cJSON *reply)
{
	agent_steered(json_true(reply, "success"));
	if (json_is(reply, "data.disposition", "started")) /* too late for the last run */
		agent_running();
	agent_release();
}

static void steer(const char *text)
{
	autofree char *message = disarmed(text);
	agent_hold();
	agent_call(json_make("{type: prompt, message: %s, streamingBehavior: steer}", message),
	           steered);
}

static void interrupt(void)
{
	agent_call(json_make("{type: clear_queue}"), NULL); /* or a steer would still run */
	agent_call(json_make("{type: abort}"), NULL);
}

/* A session belongs to the directory that its first line names. The original keeps its id. */
static char *move_to_workspace(struct buf *content)
{
	size_t length = strcspn(buf_text(content), "\n");
	autojson cJSON *header = json_parse(buf_text(content), length, NULL);
	autofree char *directory = workspace_directory(driver_workspace());
	char *id = format("imported-%016llx", (unsigned long long)text_hash(buf_text(content)));
	json_set_string(header, "id", id);
	json_set_string(header, "cwd", directory);
	autofree char *line = json_print(header);
	struct buf moved = {0};
	buf_puts(&moved, line ? line : "");
	buf_add(&moved, buf_text(content) + length, content->length - length);
	buf_free(content);
	*content = moved;
	return id;
}

int main(int argc, char **argv)
{
	static const struct agent pi = {
	    .provider = "pi",
	    .name = "Pi",
	    .package = "@earendil-works/pi-coding-agent",
	    .login_hint = "start `pi` and type /login, or set a key such as ANTHROPIC_API_KEY",
	    .id_key = "id",
	    .compacts_as_told = true,
	    .archive = {.sessions = "sessions",
	                .setting = "models.pi.session_dir",
	                .before = "*/*_",
	                .after = ".jsonl",
	                .remove = "rm -f \"$sessions\"/*/*Z_\"$id\".jsonl",
	                .target = "$sessions/-$(pwd -P | tr '/:\\\\' ---)--/"
	                          "$(date -u +%Y-%m-%dT%H-%M-%S-000Z)_$id.jsonl",
	                .adapt = move_to_workspace},
	    .arguments = arguments,
	    .begin = begin,
	    .hear = hear,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &pi);
}
