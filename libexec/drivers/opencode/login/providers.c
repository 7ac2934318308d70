#include "providers.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"

#define ZEN "https://opencode.ai/inference"

/* Any other provider needs a baseURL in the owner's settings. */
static const struct known {
	const char *name, *variables, *url;
	const char *url_variable;
	const char *other_urls; /* for loan_route_paths */
} known_providers[] = {
    {"anthropic", "ANTHROPIC_API_KEY", .url = "https://api.anthropic.com/v1", "ANTHROPIC_BASE_URL"},
    {"cerebras", "CEREBRAS_API_KEY", .url = "https://api.cerebras.ai/v1"},
    {"deepseek", "DEEPSEEK_API_KEY", .url = "https://api.deepseek.com"},
    {"google", "GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY",
     .url = "https://generativelanguage.googleapis.com/v1beta"},
    {"groq", "GROQ_API_KEY", .url = "https://api.groq.com/openai/v1"},
    {"mistral", "MISTRAL_API_KEY", .url = "https://api.mistral.ai/v1"},
    {"moonshotai", "MOONSHOT_API_KEY", .url = "https://api.moonshot.ai/v1"},
    {"openai", "OPENAI_API_KEY", .url = "https://api.openai.com/v1", "OPENAI_BASE_URL"},
    {"opencode", "OPENCODE_API_KEY", ZEN "/openai/v1",
     .other_urls = "/messages=" ZEN "/anthropic/v1 /models/*:*=" ZEN "/google/v1beta"},
    {"opencode-go", "OPENCODE_API_KEY", ZEN "/go/openai/v1",
     .other_urls = "/messages=" ZEN "/go/anthropic/v1 /models/*:*=" ZEN "/go/google/v1beta"},
    {"openrouter", "OPENROUTER_API_KEY", .url = "https://openrouter.ai/api/v1"},
    {"togetherai", "TOGETHER_API_KEY", .url = "https://api.together.xyz/v1"},
    {"xai", "XAI_API_KEY", .url = "https://api.x.ai/v1"},
    {"zai", "ZHIPU_API_KEY", .url = "https://api.z.ai/api/paas/v4"},
    {"zai-coding-plan", "ZHIPU_API_KEY", .url = "https://api.z.ai/api/coding/paas/v4"},
};

static cJSON *loan;
static const cJSON *original; /* the loan, before any key was taken out */

static const struct known *find_known(const char *name)
{
	static const struct known unknown = {.variables = ""};
	for (size_t i = 0; i < COUNT(known_providers); i++)
		if (text_equal(name, known_providers[i].name))
			return &known_providers[i];
	return &unknown;
}

static const char *take_variable(const char *name)
{
	if (loan_variable(loan, name))
		loan_set_variable(loan, name, NULL);
	return loan_named_variable(original, name);
}

char *referenced_file(const cJSON *from, const char *name)
{
	autofree char *beside = format("%s/opencode.json", json_text(from, "directory"));
	autofree char *path = path_relative_to(beside, name);
	return file_text(path);
}

/* Fills in {env:NAME} and {file:PATH}, as opencode would. NULL stays NULL. Caller frees. */
static char *expand(const char *text, bool is_secret)
{
	autobuf struct buf result = {0};
	while (text && *text) {
		bool is_variable = text_starts(text, "{env:");
		if ((!is_variable && !text_starts(text, "{file:")) || !strchr(text, '}')) {
			buf_add(&result, text++, 1);
			continue;
		}
		const char *start = strchr(text, ':') + 1;
		autofree char *name = xstrndup(start, strcspn(start, "}")), *value = NULL;
		if (is_variable)
			value = xstrdup(is_secret ? take_variable(name) : loan_named_variable(original, name));
		else
			value = referenced_file(loan, name);
		buf_puts(&result, value ? value : "");
		text = strchr(text, '}') + 1;
	}
	return xstrdup(result.data);
}

/* Returns the one that opencode would use, and takes them all out. Caller frees. */
static cJSON *take_key(const char *name, cJSON *entry)
{
	const cJSON *login = json_member(loan_file(original, AUTH_FILE), name);
	autofree char *key = expand(json_string(entry, "options.apiKey"), true);
	if (!key && json_is(login, "type", "api"))
		key = xstrdup(json_string(login, "key"));
	autostrings struct strings variables = {0};
	strings_split(&variables, find_known(name)->variables, " ");
	json_each (variable, json_get(entry, "env"))
		strings_add(&variables, cJSON_GetStringValue(variable));
	for (size_t i = 0; i < variables.count; i++) {
		const char *value = take_variable(variables.items[i]);
		if (!key)
			key = xstrdup(value);
	}
	return key_of_text(key);
}

static void take_headers(const cJSON *table, cJSON *headers)
{
	json_each (header, table) {
		autofree char *secret = header_take_secret(header), *value = expand(secret, true);
		if (secret)
			headers_set(headers, header->string, key_of_text(value));
	}
}

/* Such as a cloud's credentials, which no route can stand in for. */
static void remove_other_secrets(cJSON *options)
{
	json_each_removable (option, options)
		if (option->string && cJSON_IsString(option) &&
		    text_matches(option->string, "*Key* *[Tt]oken* *[Ss]ecret* *[Pp]assword*"))
			json_remove(options, option);
}

/* The address that the owner has given, or NULL. Caller frees. */
static char *own_url(const struct known *known, const cJSON *entry)
{
	const char *configured = json_string(entry, "options.baseURL");
	if (configured || json_string(entry, "api"))
		return expand(configured ? configured : json_text(entry, "api"), false);
	const char *url = known->url_variable ? loan_named_variable(loan, known->url_variable) : NULL;
	/* Claude Code takes the same variable without the version. */
	bool lacks_version = url && text_equal(known->name, "anthropic") && !strstr(url, "/v1");
	return lacks_version ? format("%s%sv1", url, text_ends(url, "/") ? "" : "/") : xstrdup(url);
}

static void route(const char *name, cJSON *providers)
{
	const struct known *known = find_known(name);
	cJSON *entry = json_member(providers, name);
	autojson cJSON *headers = cJSON_CreateObject(), *key = take_key(name, entry);
	autofree char *url = own_url(known, entry);
	headers_set_key(headers, MODEL_KEY_HEADERS, key);
	remove_other_secrets(json_get(entry, "options"));
	take_headers(json_get(entry, "options.headers"), headers);
	json_each (model, json_get(entry, "models"))
		take_headers(json_get(model, "headers"), headers);
	if (!json_first(headers) && json_member(loan_file(original, AUTH_FILE), name))
		log_info("opencode's sign-in for %s is left out, as claw cannot have it renewed", name);
	if (!json_first(headers) && !(url && entry))
		return;
	if (!url && !known->url) {
		log_info("opencode's provider %s is left out, until it has a baseURL", name);
		json_set(providers, name, NULL);
		return;
	}
	autofree char *address = loan_route(loan, url ? url : known->url, MODEL_PATHS, headers);
	if (!url && known->other_urls)
		loan_route_paths(loan, known->other_urls);
	cJSON *options = loan_object(loan_object(providers, name), "options");
	json_set_string(options, "baseURL", address);
	json_set_string(options, "apiKey", key ? LOAN_PLACEHOLDER : NULL);
}

void providers_route(cJSON *edited, cJSON *config)
{
	autojson cJSON *before = json_copy(edited);
	cJSON *providers = loan_object(config, "provider");
	autostrings struct strings names = {0};
	loan = edited;
	original = before;
	for (size_t i = 0; i < COUNT(known_providers); i++)
		strings_add(&names, known_providers[i].name);
	loan_add_names(&names, loan_file(loan, AUTH_FILE));
	loan_add_names(&names, providers);
	for (size_t i = 0; i < names.count; i++)
		route(names.items[i], providers);
}
