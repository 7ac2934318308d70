/* The driver for Claude Code, kept running in its stream-json mode. */
#include "driver/driver.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/background.h"
#include "driver/parts.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "requests.h"
#include "settings.h"
#include "store/settings/settings.h"

#include <unistd.h>

/* These are turned off: what they schedule would be lost with the process, unlike `claw task`. */
#define SCHEDULING_TOOLS "CronCreate,CronDelete,CronList,ScheduleWakeup,Skill(loop)"

extern const struct parser claude_parser;

static cJSON *its_settings;
static cJSON *unstarted; /* by uuid, the messages that it has not started on: true for a steer */
static bool tracks_messages; /* this version says when it starts on a message */

static bool owner_passes_settings(void)
{
	json_each (argument, setting("models.anthropic.args"))
		if (text_starts(argument->valuestring, "--settings"))
			return true;
	return false;
}

static void arguments(struct strings *argv)
{
	const char *session = json_string(agent_request, "session");
	const char *wanted = json_string(agent_request, "model");
	if (session)
		strings_add(argv, "--resume", session);
	else if (json_string(agent_request, "copyOf"))
		strings_add(argv, "--resume", json_string(agent_request, "copyOf"), "--fork-session");
	if (wanted)
		strings_add(argv, "--model", wanted);
	autofree char *own = driver_own_directory();
	if (own) /* for its skills, and so that the agent may edit its memory */
		strings_add(argv, "--add-dir", own);
	if (agent_request_is("terminal")) {
		autojson cJSON *settings = claude_settings();
		autofree char *our_settings = json_print(settings);
		if (!owner_passes_settings()) /* only the last --settings counts */
			strings_add(argv, "--settings", our_settings);
		return;
	}
	strings_add(argv, "--disallowedTools", SCHEDULING_TOOLS);
	if (!provider_connectors_on()) /* this starts cloud agents, which have every connector */
		strings_add(argv, "RemoteTrigger");
	/* It always asks us for permission, as it refuses bypassPermissions when run by root. */
	strings_add(argv, "-p", "--input-format", "stream-json", "--output-format", "stream-json",
	            "--verbose", "--include-partial-messages", "--permission-prompt-tool", "stdio");
}

static void control(cJSON *request, rpc_reply_fn *on_reply)
{
	rpc_call(json_make("{type: control_request, request: %p}", request), on_reply);
}

static bool fail_on_error(const cJSON *reply)
{
	return json_is(reply, "subtype", "error") && agent_fail_if(json_text(reply, "error"));
}

static void send_message(cJSON *content, bool command, bool steer)
{
	/* It ignores a message whose uuid the session has seen. */
	unsigned long long now = (unsigned long long)clock_unique_us();
	autofree char *uuid = format("%08x-0000-4000-8%03llx-%012llx", (unsigned)getpid(),
	                             now >> 48 & 0xfff, now & 0xffffffffffff);
	json_set(unstarted, uuid, cJSON_CreateBool(steer));
	agent_hold_turn();
	/* Without client_composed, /clear would run, and @/some/path would send the model that file. */
	rpc_send(
	    json_make("{type: user, uuid: %s, client_composed: %p, message: {role: user, content: %p}}",
	              uuid, cJSON_CreateBool(!command), content));
}

static cJSON *image_part(const char *type, const char *base64)
{
	return json_make("{type: image, source: {type: base64, media_type: %s, data: %s}}", type,
	                 base64);
}

/* The model that the user has chosen outside claw's own setting, or "default". */
static const char *default_model(void)
{
	json_each (argument, setting("models.anthropic.args"))
		if (text_equal(argument->valuestring, "--model") && argument->next)
			return argument->next->valuestring;
	const char *choices[] = {owner_variable("ANTHROPIC_MODEL"),
	                         json_string(its_settings, "effective.model")};
	for (size_t i = 0; i < COUNT(choices); i++)
		if (choices[i])
			return choices[i];
	return "default";
}

static void got_models(const cJSON *reply)
{
	const char *model = default_model(), *resolved = model;
	json_each (entry, json_get(reply, "response.models"))
		if (json_is(entry, "value", model))
			resolved = json_text(entry, "resolvedModel");
	model_set_default("model", model);
	/* Avoid a needless change of model: each leaves a few lines in the conversation. */
	if (json_is(its_settings, "applied.model", resolved))
		model_set_current("model", model);
	model_apply();
}

static void got_settings(const cJSON *reply)
{
	cJSON_Delete(its_settings);
	its_settings = json_copy(json_get(reply, "response"));
	control(json_make("{subtype: list_models}"), got_models);
}

static void find_defaults(void)
{
	control(json_make("{subtype: get_settings}"), got_settings);
}

static void was_set(const cJSON *reply)
{
	if (!fail_on_error(reply))
		model_apply();
}

static void set(const char *key, const char *value)
{
	if (text_equal(key, "model"))
		control(json_make("{subtype: set_model, model: %s}", value), was_set);
	else
		control(json_make("{subtype: apply_flag_settings, settings: {effortLevel: %p}}",
		                  value ? cJSON_CreateString(value) : cJSON_CreateNull()),
		        was_set);
}

static void send_prompt(void)
{
	if (agent_request_is("compact")) {
		autofree char *line = format("/compact %s", json_text(agent_request, "text"));
		send_message(cJSON_CreateString(text_trim(line)), true, false);
	} else {
		send_message(prompt_parts(agent_request, image_part), json_true(agent_request, "command"),
		             false);
	}
}

static void list_models(const cJSON *reply)
{
	if (fail_on_error(reply))
		return;
	json_each (entry, json_get(reply, "response.models"))
		agent_report_model(json_text(entry, "value"), json_text(entry, "displayName"),
		                   json_copy(json_get(entry, "supportedEffortLevels")));
	agent_done("");
}

static void check_login(const cJSON *reply)
{
	const cJSON *account = json_get(reply, "response.account");
	if (!fail_on_error(reply))
		agent_report_login(!json_is(account, "tokenSource", "none") ||
		                   json_string(account, "apiKeySource"));
}

static void set_up_agent(void)
{
	control(json_make("{subtype: initialize, hooks: %p}", requests_hooks()), NULL);
	control(json_make("{subtype: apply_flag_settings, settings: %p}", claude_settings()), NULL);
}

static void begin(bool fresh)
{
	cJSON_Delete(unstarted);
	unstarted = cJSON_CreateObject();
	if (fresh) {
		tracks_messages = false;
		model_set_current("effort", NULL); /* an effort lasts only as long as the process */
		model_set_default("effort", NULL);
	}
	if (fresh && agent_request_is("prompt compact"))
		set_up_agent();
	if (agent_request_is("models"))
		control(json_make("{subtype: list_models}"), list_models);
	else if (agent_request_is("check"))
		control(json_make("{subtype: initialize}"), check_login);
	else
		model_apply();
}

static void track_message(const char *uuid, const char *state)
{
	const cJSON *is_steer = json_get(unstarted, uuid);
	if (!is_steer || text_equal(state, "queued"))
		return;
	bool is_prompt = cJSON_IsFalse(is_steer);
	json_set(unstarted, uuid, NULL);
	if (text_equal(state, "started"))
		agent_run_started();
	else if (is_prompt)
		agent_fail("other", "Claude Code did not take up the message (%s)", state);
	agent_release_turn();
}

static void on_result(const cJSON *line)
{
	/* The result of a background task does not end a run that has taken up our message. */
	if (json_is(line, "origin.kind", "task-notification") &&
	    !json_first(json_get(line, "user_message_uuids")) && agent_in_run()) {
		agent_notice("%s", json_text(line, "result"));
		return;
	}
	/* It could not start, or is too old to track messages. */
	if (!tracks_messages && !json_get(line, "origin")) {
		transcript_clear(&agent_transcript);
		agent_run_started();
		agent_release_turn();
	}
	claude_parser.parse(&agent_transcript, line);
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

static void on_line(const cJSON *line)
{
	const char *type = json_text(line, "type");
	agent_responded();
	if (text_equal(type, "system") && json_string(line, "permissionMode"))
		requests_set_planning(json_is(line, "permissionMode", "plan"));
	if (text_equal(type, "command_lifecycle")) {
		tracks_messages = true;
		track_message(json_text(line, "command_uuid"), json_text(line, "state"));
	} else if (text_equal(type, "control_response")) {
		rpc_dispatch(json_text(line, "response.request_id"), json_get(line, "response"));
	} else if (text_equal(type, "control_request")) {
		requests_serve(line);
	} else if (text_equal(type, "control_cancel_request") && json_get(line, "request_id")) {
		questions_withdraw(json_get(line, "request_id"));
	} else if (text_equal(type, "result")) {
		on_result(line);
	} else if (json_is(line, "subtype", "background_tasks_changed")) {
		track_tasks(json_get(line, "tasks"));
	} else {
		claude_parser.parse(&agent_transcript, line);
	}
}

static void steer(const char *text)
{
	send_message(cJSON_CreateString(text), false, true);
	agent_report_steer(true);
}

static void interrupt(void)
{
	control(json_make("{subtype: interrupt}"), NULL);
}

int main(int argc, char **argv)
{
	static const struct agent claude = {
	    .provider = "anthropic",
	    .id_key = "request_id",
	    .compaction_takes_text = true,
	    .files = {.directory = "projects",
	              .prefix = "*/",
	              .suffix = ".jsonl",
	              .keys = {.id = "sessionId", .directory = "cwd", .message = "message"},
	              .remove = "for file in \"$sessions\"/*/\"$id\".jsonl; do "
	                        "[ ! -f \"$file\" ] || rm -rf \"$file\" \"${file%.jsonl}\"; done",
	              .target =
	                  "$sessions/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g' | cut -c-200)/$id.jsonl"},
	    .model = {find_defaults, set, send_prompt},
	    .arguments = arguments,
	    .begin = begin,
	    .on_line = on_line,
	    .steer = steer,
	    .abort = interrupt,
	};
	return agent_main(argc, argv, &claude);
}
