/*
 * Moves Pi's keys into routes, and lends its tokens. The manifest has a line for each provider
 * that Pi knows: provider NAME VARIABLE[,VARIABLE...] URL [PATH=URL...]. PATH=URL is for models of
 * that provider that have another base URL. The providers on the line `unsupported` are left out.
 */
#include "base/log.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "store/settings/manifest.h"
#include "value.h"

#define PATHS MODEL_PATHS " /codex/responses /props"

/* Pi cannot renew what it is lent, so it must never think that a token is about to expire. */
#define NEVER 4e12

enum {
	NAME,
	VARIABLES,
	URL,
	OTHER_URLS
};

struct provider {
	const char *name;
	struct strings line; /* empty unless Pi knows it */
	struct scope scope;
	cJSON *login, *config; /* its entries in auth.json and models.json, or NULL */
};

static struct strings line_of(const cJSON *loan, const char *name)
{
	struct strings words = {0};
	json_each (line, json_get(loan, "manifest.provider"))
		if (text_starts(line->valuestring, name) && line->valuestring[strlen(name)] == ' ')
			strings_split(&words, line->valuestring, " ");
	return words;
}

static struct strings variables_of(const struct provider *provider)
{
	struct strings names = {0};
	strings_split(&names, provider->line.count ? provider->line.items[VARIABLES] : "", ",");
	return names;
}

static bool is_subscription_token(const cJSON *loan, const char *text)
{
	return text && text_starts(text, manifest_value(json_get(loan, "manifest"), "token_prefix"));
}

/* Frees the second if there is a first. */
static cJSON *first_of(cJSON *first, cJSON *second)
{
	if (first)
		cJSON_Delete(second);
	return first ? first : second;
}

static cJSON *take_key_from_variables(const struct provider *provider)
{
	const struct scope *scope = &provider->scope;
	autostrings struct strings names = variables_of(provider);
	cJSON *key = NULL;
	for (size_t i = 0; i < names.count; i++) {
		if (is_subscription_token(scope->loan, loan_variable(scope->before, names.items[i])))
			break;
		key = first_of(key, scope_take_variable(scope, names.items[i]));
	}
	return key;
}

static cJSON *take_field(const struct provider *provider, cJSON *entry, const char *field)
{
	cJSON *key = value_take_key(&provider->scope, json_string(entry, field));
	json_set_string(entry, field, key ? LOAN_PLACEHOLDER : NULL);
	return key;
}

/* Returns the one that Pi would use, and leaves placeholders wherever there was one. */
static cJSON *take_key(const struct provider *provider)
{
	cJSON *login = provider->login, *configured = take_field(provider, provider->config, "apiKey");
	cJSON *fallback = first_of(configured, take_key_from_variables(provider));
	bool oauth = json_is(login, "type", "oauth");
	/* A sign-in with no refresh token has given a key that lasts. */
	if (oauth ? *json_text(login, "refresh") != '\0'
	          : is_subscription_token(provider->scope.loan, json_string(login, "key"))) {
		cJSON_Delete(fallback);
		return NULL;
	}
	return first_of(take_field(provider, login, oauth ? "access" : "key"), fallback);
}

static void lend_subscription(const struct provider *provider)
{
	cJSON *login = provider->login;
	if (!json_is(login, "type", "oauth") || !*json_text(login, "refresh"))
		return;
	loan_add_subscription(provider->scope.loan, provider->name, json_integer(login, "expires"));
	json_set_string(login, "refresh", "none");
	json_set_number(login, "expires", NEVER);
}

static void take_headers(const struct provider *provider, const cJSON *entry, cJSON *headers)
{
	json_each (header, json_get(entry, "headers")) {
		autofree char *secret = header_take_secret(header);
		if (secret)
			headers_set(headers, header->string, value_take_key(&provider->scope, secret));
	}
}

/* A route has one value for a header, and these models share the provider's route. */
static void take_overrides(const struct provider *provider, cJSON *headers)
{
	json_each (group, provider->config)
		json_each (override,
		           group->string && text_ends(group->string, "Overrides") ? group : NULL) {
			autojson cJSON *earlier = json_copy(headers);
			take_headers(provider, override, headers);
			json_each (header, earlier)
				if (!cJSON_Compare(header, json_member(headers, header->string), true))
					die(EX_CONFIG,
					    "in Pi's %s for %s, the header %s has a second value; list that model "
					    "under `models` instead",
					    group->string, provider->name, header->string);
		}
}

/* Pi completes an address by Azure's host names, which the gateway's address hides. */
static char *azure_url(const struct provider *provider)
{
	const char *given = scope_variable(&provider->scope, "AZURE_OPENAI_BASE_URL");
	const char *resource = scope_variable(&provider->scope, "AZURE_OPENAI_RESOURCE_NAME");
	char *url = given || !resource
	                ? xstrdup(given ? given : json_string(provider->config, "baseUrl"))
	                : format("https://%s.openai.azure.com", resource);
	const char *domain = url ? strstr(url, ".azure.com") : NULL;
	const char *path = domain ? domain + strlen(".azure.com") : NULL;
	if (path && (!*path || text_in(path, "/ /openai /openai/ /openai/v1/responses")))
		replace(&url, format("%.*s/openai/v1", (int)(path - url), url));
	return url;
}

/* Or NULL. Caller frees. */
static char *url_of(const struct provider *provider)
{
	if (text_equal(provider->name, "azure"))
		return azure_url(provider);
	if (json_string(provider->config, "baseUrl"))
		return xstrdup(json_string(provider->config, "baseUrl"));
	return provider->line.count ? value_expand(&provider->scope, provider->line.items[URL]) : NULL;
}

/* False if some key has no address to go to. */
static bool route_models(const struct provider *provider, const char *url, const cJSON *shared)
{
	json_each (model, json_get(provider->config, "models")) {
		const char *own = json_string(model, "baseUrl");
		if (!own && !json_get(model, "headers") && url)
			continue;
		if (!own && !url)
			return false;
		autojson cJSON *headers = json_copy(shared);
		take_headers(provider, model, headers);
		autofree char *address = loan_route(provider->scope.loan, own ? own : url, PATHS, headers);
		json_set_string(model, "baseUrl", address);
	}
	return url || json_first(json_get(provider->config, "models")) || !json_first(shared);
}

static void set_url(struct provider *provider, const char *address)
{
	cJSON *loan = provider->scope.loan;
	cJSON *models = loan_object(json_get(loan, "files"), "models.json");
	json_set_string(loan_object(loan_object(models, "providers"), provider->name), "baseUrl",
	                address);
}

static void keep_harmless_variables(cJSON *variables)
{
	json_each_removable (variable, variables)
		if (!variable->string ||
		    !text_matches(variable->string, "*_ID *_NAME_MAP *_VERSION *_REGION PI_*"))
			json_remove(variables, variable);
}

/* False if the provider's credentials can be neither routed nor lent. */
static bool route(struct provider *provider)
{
	cJSON *loan = provider->scope.loan;
	autojson cJSON *headers = cJSON_CreateObject(), *key = take_key(provider);
	autofree char *url = url_of(provider);
	lend_subscription(provider);
	headers_set_key(headers, MODEL_KEY_HEADERS, key);
	take_headers(provider, provider->config, headers);
	take_overrides(provider, headers);
	keep_harmless_variables(json_get(provider->login, "env"));

	bool by_variable = provider->line.count && *provider->line.items[URL] == '$';
	bool usual = !json_get(provider->config, "baseUrl");
	if (!route_models(provider, url, headers))
		return false;
	if (!url || (!json_first(headers) && !provider->login && !provider->config && !by_variable))
		return true;
	autofree char *address = loan_route(loan, url, PATHS, headers);
	for (size_t i = OTHER_URLS; json_first(headers) && usual && i < provider->line.count; i++)
		loan_route_paths(loan, provider->line.items[i]);
	if (by_variable)
		loan_set_variable(loan, provider->line.items[URL] + 1, address);
	else if (json_first(headers))
		set_url(provider, address);
	return true;
}

static void drop(const struct provider *provider)
{
	cJSON *loan = provider->scope.loan;
	autostrings struct strings names = variables_of(provider);
	for (size_t i = 0; i < names.count; i++)
		if (text_equal(loan_variable(loan, names.items[i]), LOAN_PLACEHOLDER))
			loan_set_variable(loan, names.items[i], NULL);
	json_set(loan_file(loan, "auth.json"), provider->name, NULL);
	json_set(json_get(loan_file(loan, "models.json"), "providers"), provider->name, NULL);
}

static struct strings provider_names(const cJSON *loan)
{
	struct strings names = {0};
	json_each (line, json_get(loan, "manifest.provider"))
		strings_take(&names, xstrndup(line->valuestring, strcspn(line->valuestring, " ")));
	loan_add_names(&names, loan_file(loan, "auth.json"));
	loan_add_names(&names, json_get(loan_file(loan, "models.json"), "providers"));
	return names;
}

static void edit(cJSON *loan)
{
	autojson cJSON *before = json_copy(loan);
	autostrings struct strings names = provider_names(loan);
	cJSON *settings = loan_file(loan, "settings.json");
	const char *chosen = json_text(settings, "defaultProvider"), *dropped = NULL;
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		struct provider provider = {
		    .name = name,
		    .line = line_of(loan, name),
		    .scope = {loan, before,
		              json_get(json_member(loan_file(before, "auth.json"), name), "env")},
		    .login = json_member(loan_file(loan, "auth.json"), name),
		    .config = json_member(json_get(loan_file(loan, "models.json"), "providers"), name),
		};
		bool unsupported = text_in(name, manifest_value(json_get(loan, "manifest"), "unsupported"));
		if (!route(&provider) || unsupported) {
			drop(&provider);
			dropped = text_equal(dropped, chosen) ? dropped : name;
			log_info("Pi's provider %s is left out, as claw cannot add its key for it", name);
		}
		strings_free(&provider.line);
	}
	if (text_in(chosen, manifest_value(json_get(loan, "manifest"), "unsupported")))
		dropped = chosen;
	bool has_others =
	    json_first(json_get(loan, "routes")) || json_first(json_get(loan, "addresses"));
	if (dropped && (text_equal(dropped, chosen) || !has_others))
		die(EX_CONFIG,
		    "claw cannot keep the credentials of Pi's provider %s out of a sandbox. "
		    "If it takes a plain key, give it a name of your own and a baseUrl in models.json",
		    dropped);
	json_each (word, json_get(loan, "command"))
		if (text_matches(word->valuestring, "--api-key --api-key=*"))
			die(EX_CONFIG, "Pi's --api-key would put a key in the sandbox; use models.env");

	/* The proxy is for claw to use: the sandbox has its own. */
	const char *proxy = json_string(settings, "httpProxy");
	if (proxy && !loan_variable(loan, "HTTPS_PROXY"))
		loan_set_variable(loan, "HTTPS_PROXY", proxy);
	if (proxy && !loan_variable(loan, "HTTP_PROXY"))
		loan_set_variable(loan, "HTTP_PROXY", proxy);
	json_set(settings, "httpProxy", NULL);
}

int main(int argc, char **argv)
{
	return loan_main(argc, argv, edit);
}
