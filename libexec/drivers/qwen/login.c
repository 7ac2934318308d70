/* Moves the keys in Qwen Code's settings into routes. */
#include "base/log.h"
#include "base/text/text.h"
#include "driver/loan.h"

/* Its settings' `env` holds the keys that /auth was given. The environment wins over it. */
static const char *find_variable(const cJSON *loan, const char *name)
{
	const char *value = loan_named_variable(loan, name);
	return value ? value : json_string(json_get(loan_file(loan, "settings.json"), "env"), name);
}

/* Points the entry's baseUrl at the gateway. False if it has none, or no key and no header. */
static bool route(cJSON *loan, cJSON *entry, const char *text)
{
	autojson cJSON *headers = cJSON_CreateObject(), *key = key_of_text(text);
	headers_set_key(headers, MODEL_KEY_HEADERS, key);
	json_each (header, json_get(entry, "generationConfig.customHeaders")) {
		autofree char *secret = header_take_secret(header);
		if (secret)
			headers_set(headers, header->string, key_of_text(secret));
	}
	if (!*json_text(entry, "baseUrl"))
		return false;
	autofree char *address = loan_route(loan, json_text(entry, "baseUrl"), MODEL_PATHS, headers);
	json_set_string(entry, "baseUrl", address);
	return key;
}

/* A model of a built-in vendor has no baseUrl, and is served by that vendor's key line. */
static void route_model(cJSON *loan, const cJSON *before, cJSON *model, const char *protocol)
{
	const char *usual = text_equal(protocol, "anthropic") ? "ANTHROPIC_API_KEY"
	                    : text_equal(protocol, "gemini")  ? "GEMINI_API_KEY"
	                                                      : "OPENAI_API_KEY";
	const char *name = json_string(model, "envKey") ? json_text(model, "envKey") : usual;
	const char *key = find_variable(before, name);
	cJSON *chosen = json_get(loan_file(loan, "settings.json"), "model");
	bool is_chosen = json_is(chosen, "name", json_text(model, "id")) &&
	                 json_is(chosen, "baseUrl", json_text(model, "baseUrl"));
	if (route(loan, model, key))
		loan_set_variable(loan, name, LOAN_PLACEHOLDER);
	else if (!json_get(model, "baseUrl"))
		loan_set_variable(loan, name, text_equal(name, usual) ? key : NULL);
	if (is_chosen) /* among several of that name */
		json_set_string(chosen, "baseUrl", json_text(model, "baseUrl"));
}

static void edit(cJSON *loan)
{
	cJSON *settings = loan_file(loan, "settings.json");
	cJSON *auth = json_get(settings, "security.auth");
	json_each (word, json_get(loan, "command"))
		if (text_starts(word->valuestring, "--openai-api-key"))
			die(EX_CONFIG, "--openai-api-key would put a key in the sandbox; use models.env");
	autojson cJSON *before = json_copy(loan);
	json_each (variable, json_get(settings, "env"))
		if (variable->string && !loan_variable(loan, variable->string))
			loan_set_variable(loan, variable->string, cJSON_GetStringValue(variable));

	/* The older place for one key, which the key line of these variables then routes. */
	if (!loan_variable(loan, "OPENAI_BASE_URL"))
		loan_set_variable(loan, "OPENAI_BASE_URL", json_string(auth, "baseUrl"));
	if (!loan_variable(loan, "OPENAI_API_KEY"))
		loan_set_variable(loan, "OPENAI_API_KEY", json_string(auth, "apiKey"));
	json_set(auth, "apiKey", NULL);
	json_set(auth, "baseUrl", NULL);

	json_each (group, json_get(settings, "modelProviders"))
		json_each (model, cJSON_IsArray(group) ? group : json_get(group, "models"))
			route_model(loan, before, model, group->string);
	json_set(json_get(settings, "model.generationConfig"), "customHeaders", NULL);
	json_set(settings, "env", NULL);

	/* With no address the key may be for Alibaba's server, and the key line would take OpenAI's. */
	if (!loan_variable(loan, "OPENAI_BASE_URL") &&
	    !text_equal(loan_variable(loan, "OPENAI_API_KEY"), LOAN_PLACEHOLDER))
		loan_set_variable(loan, "OPENAI_API_KEY", NULL);
}

int main(int argc, char **argv)
{
	return loan_main(argc, argv, edit);
}
