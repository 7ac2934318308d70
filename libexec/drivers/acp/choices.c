#include "choices.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "connection.h"
#include "driver/agent.h"
#include "driver/driver.h"
#include "workspace/workspace.h"

#define MODEL "model"
#define EFFORT "thought_level"

static cJSON *options; /* by category: {id, current, values: [{value, name}]} */
static void (*applied)(void);

static void add_values(cJSON *values, const cJSON *entries)
{
	json_each (entry, entries) {
		const char *value = json_string(entry, json_get(entry, "modelId") ? "modelId" : "value");
		if (value)
			cJSON_AddItemToArray(
			    values, json_make("{value: %s, name: %s}", value, json_string(entry, "name")));
		add_values(values, json_get(entry, "options")); /* of a group */
	}
}

static void keep_option(const char *category, const char *id, const char *current,
                        const cJSON *entries)
{
	cJSON *values = cJSON_CreateArray();
	add_values(values, entries);
	cJSON *option = json_make("{current: %s, values: %p}", current, values);
	json_set_string(option, "id", id);
	json_set(options, category, option);
}

void choices_update(const cJSON *holder)
{
	if (json_get(holder, "configOptions"))
		json_set(options, EFFORT, NULL); /* not every model has one */
	json_each (option, json_get(holder, "configOptions"))
		if (text_in(json_text(option, "category"), MODEL " " EFFORT))
			keep_option(json_text(option, "category"), json_text(option, "id"),
			            json_string(option, "currentValue"), json_get(option, "options"));
}

static const char *current(const char *category)
{
	return json_string(json_get(options, category), "current");
}

static bool is_offered(const char *category, const char *value)
{
	json_each (entry, json_get(json_get(options, category), "values"))
		if (json_is(entry, "value", value))
			return true;
	return false;
}

/*
 * A resumed session has what was last chosen, and the protocol cannot ask for the defaults. So they
 * are saved whenever they show: the model in a new session, and the effort with each new model.
 */
static char *default_file(const char *category)
{
	bool by_model = text_equal(category, EFFORT) && current(MODEL);
	autofree char *digest = text_digest("%s %s", category, by_model ? current(MODEL) : "");
	autofree char *name = format("defaults/%s-%s", agent_manifest->string, digest);
	return workspace_state(driver_workspace(), name);
}

static void save_default(const char *category)
{
	autofree char *path = default_file(category);
	if (current(category))
		file_replace(path, current(category), FILE_UNSYNCED);
}

/* Or NULL, if it is unknown or no longer on offer. Caller frees. */
static char *saved_default(const char *category)
{
	autofree char *path = default_file(category), *value = file_text(path);
	return value && is_offered(category, value) ? xstrdup(value) : NULL;
}

void choices_open(const cJSON *result, bool is_new)
{
	cJSON_Delete(options);
	options = cJSON_CreateObject();
	if (json_get(result, "models")) /* the form before configOptions, which has no id */
		keep_option(MODEL, NULL, json_string(result, "models.currentModelId"),
		            json_get(result, "models.availableModels"));
	choices_update(result);
	if (is_new) {
		save_default(MODEL);
		save_default(EFFORT);
	}
}

void choices_report_models(void)
{
	json_each (entry, json_get(options, MODEL ".values"))
		agent_report_model(json_text(entry, "value"), json_string(entry, "name"), NULL);
}

bool choices_have_no_model(void)
{
	return json_get(options, MODEL) && !json_first(json_get(options, MODEL ".values"));
}

/* False if there is nothing to change. */
static bool change(const char *category, const char *requested, rpc_reply_fn *on_reply)
{
	cJSON *option = json_get(options, category);
	autofree char *value = requested ? xstrdup(requested) : saved_default(category);
	if (!value || text_equal(value, current(category)))
		return false;
	if (!option || (text_equal(category, EFFORT) && !is_offered(category, value))) {
		driver_note("%s has no way to choose %s", agent_title(), value);
		return false;
	}
	json_set_string(option, "current", value);
	if (json_get(option, "id"))
		acp_call("session/set_config_option",
		         json_make("{configId: %s, value: %s}", json_text(option, "id"), value), on_reply);
	else
		acp_call("session/set_model", json_make("{modelId: %s}", value), on_reply);
	return true;
}

static void effort_set(const cJSON *reply)
{
	if (!acp_fail_on_error(reply))
		applied();
}

static void apply_effort(void)
{
	if (!change(EFFORT, json_string(agent_request, "effort"), effort_set))
		applied();
}

static void model_set(const cJSON *reply)
{
	if (acp_fail_on_error(reply))
		return;
	choices_update(json_get(reply, "result"));
	autofree char *known = saved_default(EFFORT);
	if (!known)
		save_default(EFFORT);
	apply_effort();
}

void choices_apply(void (*then)(void))
{
	applied = then;
	if (!change(MODEL, json_string(agent_request, "model"), model_set))
		apply_effort();
}
