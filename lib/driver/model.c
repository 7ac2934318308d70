#include "driver/model.h"

#include "driver/agent.h"

static const struct model_calls *driver;
static cJSON *current, *defaults; /* by key; a default that has no name is "" */

void model_reset(const struct model_calls *calls)
{
	bool has_past = json_get(agent_request, "session") || json_get(agent_request, "copyOf");
	const char *inherited = has_past ? MODEL_UNKNOWN : NULL;
	const char *model = json_string(agent_request, "model");
	driver = calls;
	cJSON_Delete(current);
	cJSON_Delete(defaults);
	current = json_make("{model: %s, effort: %s}", model ? model : inherited, inherited);
	defaults = cJSON_CreateObject();
}

void model_set_current(const char *key, const char *value)
{
	json_set_string(current, key, value);
}

void model_set_default(const char *key, const char *value)
{
	json_set_string(defaults, key, value ? value : "");
}

const char *model_default(const char *key)
{
	return *json_text(defaults, key) ? json_text(defaults, key) : NULL;
}

const char *model_wanted(const char *key)
{
	const char *requested = json_string(agent_request, key);
	return requested ? requested : model_default(key);
}

/* False if this key needs nothing done. Otherwise the driver has been asked to do it. */
static bool change(const char *key)
{
	const char *wanted = model_wanted(key);
	if (!json_string(agent_request, key) && !json_get(current, key))
		return false;
	if (!wanted && !json_get(defaults, key)) {
		driver->find_defaults();
		return true;
	}
	if (json_is(current, key, wanted ? wanted : ""))
		return false;
	model_set_current(key, wanted ? wanted : "");
	driver->set(key, wanted);
	return true;
}

void model_apply(void)
{
	if (!change("model") && !change("effort"))
		driver->applied();
}
