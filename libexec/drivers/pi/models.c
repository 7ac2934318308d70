#include "models.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/driver.h"
#include "workspace/workspace.h"

static char *full_name(const cJSON *model)
{
	return format("%s/%s", json_text(model, "provider"), json_text(model, "id"));
}

static void was_set(const cJSON *reply)
{
	if (json_is(reply, "command", "set_model")) {
		agent_transcript.usage.window = json_number(reply, "data.contextWindow");
		model_set_current("effort", MODEL_UNKNOWN); /* Pi may have changed it to suit the model */
	}
	if (!agent_fail_if(json_string(reply, "error")))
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

void models_set(const char *key, const char *value)
{
	if (text_equal(key, "model"))
		rpc_call(json_make("{type: get_available_models}"), choose_model);
	else
		rpc_call(json_make("{type: set_thinking_level, level: %s}", value), was_set);
}

/* Pi cannot be asked for its defaults. A new session starts with them, so they are saved then. */
void models_learn_defaults(const cJSON *state, bool resumed)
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
	if (!resumed && !file_replace_json(path, current, FILE_UNSYNCED))
		log_info("cannot write %s: %s", path, strerror(errno));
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
	if (agent_fail_if(json_string(reply, "error")))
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

void models_list(void)
{
	rpc_call(json_make("{type: get_available_models}"), list_models);
}
