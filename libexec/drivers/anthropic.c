/* The driver for Claude Code, kept warm in its stream-json mode. */
#include "agent/agent.h"
#include "agent/asking.h"
#include "agent/background.h"
#include "agent/driver.h"
#include "agent/parts.h"
#include "sandbox/environment.h"
#include "settings/settings.h"
#include "text/text.h"

#include <unistd.h>

static char *model, *effort; /* as the agent was last told */
static cJSON *own_settings;
static cJSON *unstarted;     /* by uuid, the messages that it has yet to take up: is it a steer? */
static bool tracks_messages; /* it has said when it takes one up */

static void arguments(struct strings *argv)
{
	const char *session = json_string(agent_request, "session");
	const char *wanted = json_string(agent_request, "model");
	replace(&model, xstrdup(wanted || !session ? wanted : "whichever the session last had"));
	replace(&effort, NULL);
	if (session)
		strings_add(argv, "--resume", session);
	if (wanted)
		strings_add(argv, "--model", wanted);
	/* Even with no approvals it asks, and we say yes: root may not use bypassPermissions. */
	if (!agent_serving("terminal"))
		strings_add(argv, "-p", "--input-format", "stream-json", "--output-format", "stream-json",
		            "--verbose", "--include-partial-messages", "--permission-prompt-tool", "stdio");
}

static void control(cJSON *request, void (*replied)(const cJSON *reply))
{
	agent_call(json_make("{type: control_request, request: %p}", request), replied);
}

static bool refused(const cJSON *reply)
{
	return json_is(reply, "subtype", "error") && agent_refused(json_text(reply, "error"));
}

static void send_message(cJSON *content, bool command, bool steer)
{
	/* It ignores a message whose uuid the session has seen. */
	unsigned long long now = (unsigned long long)clock_unique_us();
	autofree char *uuid = format("%08x-0000-4000-8%03llx-%012llx", (unsigned)getpid(),
	                             now >> 48 & 0xfff, now & 0xffffffffffff);
	json_set(unstarted, uuid, cJSON_CreateBool(steer));
	agent_hold();
	/* Without client_composed, /clear would run, and @/some/path would send the model that file. */
	agent_tell(
	    json_make("{type: user, uuid: %s, client_composed: %p, message: {role: user, content: %p}}",
	              uuid, cJSON_CreateBool(!command), content));
}

static cJSON *image_part(const char *type, const char *base64)
{
	return json_make("{type: image, source: {type: base64, media_type: %s, data: %s}}", type,
	                 base64);
}

/* The model that the user has chosen outside claw's own setting, or "default". */
static const char *usual_model(void)
{
	json_each (argument, setting("models.anthropic.args"))
		if (text_equal(argument->valuestring, "--model") && argument->next)
			return argument->next->valuestring;
	const char *choices[] = {environment_of_owner("ANTHROPIC_MODEL"),
	                         json_string(own_settings, "effective.model")};
	for (size_t i = 0; i < COUNT(choices); i++)
		if (choices[i])
			return choices[i];
	return "default";
}

static void prepare(const cJSON *reply);

/* Only if need be, since each change of model leaves a few lines in the conversation. */
static void return_to_usual_model(const cJSON *reply)
{
	const char *usual = usual_model(), *resolved = usual;
	json_each (entry, json_get(reply, "response.models"))
		if (json_is(entry, "value", usual))
			resolved = json_text(entry, "resolvedModel");
	if (json_is(own_settings, "applied.model", resolved))
		prepare(NULL);
	else
		control(json_make("{subtype: set_model, model: %s}", usual), prepare);
}

static void got_settings(const cJSON *reply)
{
	cJSON_Delete(own_settings);
	own_settings = json_copy(json_get(reply, "response"));
	control(json_make("{subtype: list_models}"), return_to_usual_model);
}

/* One step at a time, until the agent is as the request wants it. */
static void prepare(const cJSON *reply)
{
	const char *wanted_model = json_string(agent_request, "model");
	const char *wanted_effort = json_string(agent_request, "effort");
	if (refused(reply))
		return;
	if (!text_equal(wanted_model, model)) {
		replace(&model, xstrdup(wanted_model));
		if (model)
			control(json_make("{subtype: set_model, model: %s}", model), prepare);
		else
			control(json_make("{subtype: get_settings}"), got_settings);
	} else if (!text_equal(wanted_effort, effort)) {
		replace(&effort, xstrdup(wanted_effort));
		control(json_make("{subtype: apply_flag_settings, settings: {effortLevel: %p}}",
		                  effort ? cJSON_CreateString(effort) : cJSON_CreateNull()),
		        prepare);
	} else if (agent_serving("compact")) {
		autofree char *line = format("/compact %s", json_text(agent_request, "text"));
		send_message(cJSON_CreateString(text_trim(line)), true, false);
	} else {
		send_message(prompt_parts(agent_request, image_part), json_true(agent_request, "command"),
		             false);
	}
}

static void list_models(const cJSON *reply)
{
	if (refused(reply))
		return;
	json_each (entry, json_get(reply, "response.models"))
		agent_offer_model(json_text(entry, "value"), json_text(entry, "displayName"),
		                  json_copy(json_get(entry, "supportedEffortLevels")));
	agent_done("");
}

static void check_login(const cJSON *reply)
{
	const cJSON *account = json_get(reply, "response.account");
	if (!refused(reply))
		agent_checked(!json_is(account, "tokenSource", "none") ||
		              json_string(account, "apiKeySource"));
}

static void begin(bool fresh)
{
	cJSON_Delete(unstarted);
	unstarted = cJSON_CreateObject();
	tracks_messages &= !fresh;
	if (agent_serving("models"))
		control(json_make("{subtype: list_models}"), list_models);
	else if (agent_serving("check"))
		control(json_make("{subtype: initialize}"), check_login);
	else
		prepare(NULL);
}

static void give_answers(const cJSON *asked, const cJSON *answers, const char *refusal)
{
	cJSON *input = answers ? json_copy(json_get(asked, "request.input")) : NULL;
	if (input && json_is(asked, "request.tool_name", "AskUserQuestion")) {
		cJSON *by_question = cJSON_CreateObject();
		int index = 0;
		json_each (question, json_get(input, "questions"))
			json_set(by_question, json_text(question, "question"),
			         json_copy(cJSON_GetArrayItem(answers, index++)));
		json_set(input, "answers", by_question);
	}
	agent_tell(json_make("{type: control_response, response: {subtype: success, request_id: %s, "
	                     "response: {behavior: %s, updatedInput: %p, message: %s}}}",
	                     json_text(asked, "request_id"), answers ? "allow" : "deny", input,
	                     refusal));
}

static void hear_request(const cJSON *line)
{
	const cJSON *key = json_get(line, "request_id"), *input = json_get(line, "request.input");
	const char *tool = json_text(line, "request.tool_name");
	if (!json_is(line, "request.subtype", "can_use_tool"))
		agent_tell(json_make(
		    "{type: control_response, response: {subtype: error, request_id: %p, error: %s}}",
		    json_copy(key), "claw does not serve this request"));
	else if (text_equal(tool, "AskUserQuestion"))
		asking_questions(key, line, json_get(input, "questions"), give_answers);
	else
		asking_permission(key, line, tool, input, give_answers);
}

static void track_message(const char *uuid, const char *state)
{
	const cJSON *is_steer = json_get(unstarted, uuid);
	if (!is_steer || text_equal(state, "queued"))
		return;
	bool is_prompt = cJSON_IsFalse(is_steer);
	json_set(unstarted, uuid, NULL);
	if (text_equal(state, "started"))
		agent_running();
	else if (is_prompt)
		agent_fail("other", "Claude Code did not take up the message (%s)", state);
	agent_release();
}

static void hear_result(const cJSON *line)
{
	/* The result of a background task does not end a run that has taken up our message. */
	if (json_is(line, "origin.kind", "task-notification") &&
	    !json_first(json_get(line, "user_message_uuids")) && agent_is_running()) {
		driver_emit(
		    json_make("{type: done, text: %s, unprompted: true}", json_text(line, "result")));
		return;
	}
	/* It could not start, or is too old to track messages. */
	if (!tracks_messages && !json_get(line, "origin")) {
		transcript_clear(&agent_transcript);
		agent_running();
		agent_release();
	}
	claude_hear(&agent_transcript, line);
}

/* Commands, monitors, subagents and workflows. Each list replaces the last. */
static void track_tasks(const cJSON *tasks)
{
	static cJSON *listed;
	json_each (task, listed)
		background_task(json_text(task, "task_id"), NULL);
	json_each (task, tasks)
		background_task(json_text(task, "task_id"), json_text(task, "description"));
	cJSON_Delete(listed);
	listed = json_copy(tasks);
}

static void hear(const cJSON *line)
{
	const char *type = json_text(line, "type");
	agent_awake();
	if (text_equal(type, "command_lifecycle")) {
		tracks_messages = true;
		track_message(json_text(line, "command_uuid"), json_text(line, "state"));
	} else if (text_equal(type, "control_response")) {
		agent_replied(json_text(line, "response.request_id"), json_get(line, "response"));
	} else if (text_equal(type, "control_request")) {
		hear_request(line);
	} else if (text_equal(type, "control_cancel_request") && json_get(line, "request_id")) {
		asking_withdraw(json_get(line, "request_id"));
	} else if (text_equal(type, "result")) {
		hear_result(line);
	} else if (json_is(line, "subtype", "background_tasks_changed")) {
		track_tasks(json_get(line, "tasks"));
	} else {
		claude_hear(&agent_transcript, line);
	}
}

static void steer(const char *text)
{
	send_message(cJSON_CreateString(text), false, true);
	agent_steered(true);
}

static void interrupt(void)
{
	control(json_make("{subtype: interrupt}"), NULL);
}

int main(int argc, char **argv)
{
	static const struct agent claude = {
	    .provider = "anthropic",
	    .name = "Claude Code",
	    .package = "@anthropic-ai/claude-code",
	    .login_hint = "run `claude auth login`, or set ANTHROPIC_API_KEY",
	    .id_key = "request_id",
	    .compacts_as_told = true,
	    .archive = {.sessions = "projects",
	                .before = "*/",
	                .after = ".jsonl",
	                .remove = "for file in \"$sessions\"/*/\"$id\".jsonl; do "
	                          "[ ! -f \"$file\" ] || rm -rf \"$file\" \"${file%.jsonl}\"; done",
	                .target =
	                    "$sessions/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g' | cut -c-200)/$id.jsonl"},
	    .arguments = arguments,
	    .begin = begin,
	    .hear = hear,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &claude);
}
