#include "requests.h"

#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/driver.h"
#include "driver/questions.h"
#include "driver/read_only.h"

#define PERMISSION_TITLE "claw-permission " /* as in extension.js */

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

void requests_serve(const cJSON *line)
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
			driver_note("%s", message);
	}
}
