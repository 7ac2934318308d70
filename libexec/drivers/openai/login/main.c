/* Moves Codex's keys into routes, and lends its token and the files that its settings name. */
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"

#define API_URL "https://api.openai.com/v1"
#define CHATGPT_URL "https://chatgpt.com"
#define PATHS                                                                                      \
	"/responses /responses/compact /models /chat/completions /memories/trace_summarize /images/* " \
	"/alpha/search"

/* The time in a JWT's second part, which is JSON in Base64. */
static long long expiry_of(const char *token)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	autobuf struct buf claims = {0};
	unsigned bits = 0, count = 0;
	for (const char *at = strchr(token, '.'); at && *++at && strchr(digits, *at);) {
		bits = bits << 6 | (unsigned)(strchr(digits, *at) - digits);
		if ((count += 6) >= 8)
			buf_add(&claims, &(unsigned char){bits >> (count -= 8)}, 1);
	}
	autojson cJSON *parsed = json_parse(buf_text(&claims), claims.length, NULL);
	return json_integer(parsed, "exp") * SECOND;
}

/* The copy lies beside config.toml, which is where a relative path starts. */
static void lend_named_files(cJSON *loan, cJSON *table, const char *profile)
{
	static const char *const keys[] = {"model_instructions_file", "model_catalog_json",
	                                   "experimental_compact_prompt_file"};
	for (size_t i = 0; i < COUNT(keys); i++) {
		if (!json_string(table, keys[i]))
			continue;
		autofree char *path = path_expand(json_string(table, keys[i]));
		if (*path != '/')
			replace(&path, format("%s/%s", json_text(loan, "directory"), path));
		autofree char *text = file_text(path), *digest = text_digest("%s", profile);
		if (!text)
			die(EX_CONFIG, "cannot read %s, Codex's %s: %s", path, keys[i], strerror(errno));
		autofree char *copy = format("%s-%s", keys[i], digest);
		json_set_string(json_get(loan, "files"), copy, text);
		json_set_string(table, keys[i], copy);
	}
}

/* Leaves a placeholder in the variable, so that Codex sends the header. */
static cJSON *take_variable(cJSON *loan, const cJSON *before, const char *name)
{
	cJSON *key = name ? key_of_text(loan_named_variable(before, name)) : NULL;
	if (key)
		loan_set_variable(loan, name, LOAN_PLACEHOLDER);
	return key;
}

static cJSON *take_bearer(cJSON *loan, const cJSON *before, cJSON *server)
{
	if (json_get(server, "env_key")) {
		json_set(server, "experimental_bearer_token", NULL);
		return take_variable(loan, before, json_string(server, "env_key"));
	}
	cJSON *key = key_of_text(json_string(server, "experimental_bearer_token"));
	const cJSON *helper = json_get(server, "auth"),
	            *lifetime = json_get(helper, "refresh_interval_ms");
	if (json_string(helper, "command")) {
		cJSON_Delete(key);
		key = json_make("{command: [%s], lifetime: %lld}", json_string(helper, "command"),
		                lifetime ? json_integer(helper, "refresh_interval_ms")
		                         : KEY_COMMAND_LIFETIME);
		json_each (word, json_get(helper, "args"))
			cJSON_AddItemToArray(json_get(key, "command"), json_copy(word));
		json_set(server, "auth", NULL);
	}
	json_set_string(server, "experimental_bearer_token", key ? LOAN_PLACEHOLDER : NULL);
	return key;
}

static void take_headers(cJSON *loan, const cJSON *before, cJSON *server, cJSON *headers)
{
	json_each (header, json_get(server, "http_headers")) {
		autofree char *secret = header_take_secret(header);
		if (secret)
			headers_set(headers, header->string, key_of_text(secret));
	}
	json_each (header, json_get(server, "env_http_headers"))
		if (header->string)
			headers_set(headers, header->string, take_variable(loan, before, header->valuestring));
}

static const char *unsupported_in(const cJSON *server)
{
	json_each (parameter, json_get(server, "query_params")) {
		autofree char *name = text_lower(xstrdup(parameter->string ? parameter->string : ""));
		if (text_matches(name, "*key* *token* *secret* sig code"))
			return "a key in query_params";
	}
	return json_get(server, "aws")             ? "AWS credentials"
	       : json_get(server, "gateway_oauth") ? "gateway_oauth"
	                                           : NULL;
}

/* An entry of model_providers. `own_key` is that of Codex's own login. */
static void route_server(cJSON *loan, const cJSON *before, cJSON *server, const cJSON *own_key)
{
	autojson cJSON *headers = cJSON_CreateObject(), *key = take_bearer(loan, before, server);
	const char *url = json_string(server, "base_url");
	bool uses_login = !key && json_true(server, "requires_openai_auth");
	headers_set_key(headers, "authorization", uses_login ? own_key : key);
	take_headers(loan, before, server, headers);
	if (!url && !json_first(headers))
		return;
	if (!url)
		url = uses_login && !own_key ? CHATGPT_URL "/backend-api/codex" : API_URL;
	autofree char *address = loan_route(loan, url, PATHS, headers);
	json_set_string(server, "base_url", address);
}

static void route_servers(cJSON *loan, const cJSON *before, const char *chosen,
                          const cJSON *own_key)
{
	cJSON *servers = json_get(loan_file(loan, "config.toml"), "model_providers");
	if (text_starts(chosen, "amazon-bedrock"))
		die(EX_CONFIG, "claw cannot run Codex on Bedrock, which its model_provider %s is", chosen);
	json_each_removable (server, cJSON_IsObject(servers) ? servers : NULL) {
		const char *unsupported = unsupported_in(server), *name = json_string(server, "env_key");
		bool in_use = text_equal(server->string, chosen);
		if (in_use && unsupported)
			die(EX_CONFIG,
			    "Codex's model provider %s has %s, which claw cannot keep out of a sandbox", chosen,
			    unsupported);
		if (in_use && name && !loan_named_variable(before, name))
			die(EX_CONFIG, "Codex's env_key is %s, which is not set; put it in models.env", name);
		if (unsupported)
			json_remove(servers, server);
		else
			route_server(loan, before, server, own_key);
	}
}

static void allow_local_server(cJSON *loan, const char *chosen)
{
	const char *given = loan_named_variable(loan, "CODEX_OSS_BASE_URL");
	const char *port = loan_named_variable(loan, "CODEX_OSS_PORT");
	if (!text_in(chosen, "ollama lmstudio"))
		return;
	if (!port)
		port = text_equal(chosen, "ollama") ? "11434" : "1234";
	autofree char *url = given ? xstrdup(given) : format("http://localhost:%s/v1", port);
	loan_set_variable(loan, "CODEX_OSS_BASE_URL", url);
	loan_allow(loan, url);
}

static void lend_subscription(cJSON *loan, const cJSON *login, bool in_use)
{
	const cJSON *config = loan_file(loan, "config.toml"), *tokens = json_get(login, "tokens");
	long long expires = expiry_of(json_text(tokens, "access_token"));
	if (in_use && expires && *json_text(tokens, "refresh_token"))
		loan_add_subscription(loan, "chatgpt", expires);
	loan_allow(loan, CHATGPT_URL);
	json_each (member, config)
		if (text_ends(member->string, "_base_url") && cJSON_IsString(member))
			loan_allow(loan, member->valuestring);
	json_set(json_get(loan, "files"), "auth.json",
	         json_make("{auth_mode: %s, last_refresh: %s, tokens: {id_token: %s, access_token: %s, "
	                   "refresh_token: %s, account_id: %s}}",
	                   json_string(login, "auth_mode"), json_string(login, "last_refresh"),
	                   json_string(tokens, "id_token"), json_string(tokens, "access_token"), "",
	                   json_string(tokens, "account_id")));
}

/* Codex reads a key only from its file, so one in a variable is lent as that file too. */
static cJSON *lend_key(cJSON *loan, const cJSON *before, const cJSON *login)
{
	cJSON *config = loan_file(loan, "config.toml");
	const char *url = json_string(config, "openai_base_url");
	cJSON *key = key_of_text(json_string(login, "OPENAI_API_KEY"));
	if (!key && !url)
		url = loan_variable(before, "OPENAI_BASE_URL");
	if (!key)
		key = key_of_text(loan_variable(before, "CODEX_API_KEY"));
	if (!key)
		key = key_of_text(loan_variable(before, "OPENAI_API_KEY"));
	autojson cJSON *headers = cJSON_CreateObject();
	headers_set_key(headers, "authorization", key);
	autofree char *address =
	    key || url ? loan_route(loan, url ? url : API_URL, PATHS, headers) : NULL;
	json_set_string(config, "openai_base_url", address);
	json_set(json_get(loan, "files"), "auth.json",
	         key ? json_make("{auth_mode: apikey, OPENAI_API_KEY: %s}", LOAN_PLACEHOLDER) : NULL);
	return key;
}

/* Those that Codex gives to its commands are checked for keys like any other variable. */
static void move_variables(cJSON *loan, cJSON *config)
{
	cJSON *block = json_get(config, "shell_environment_policy.set");
	json_each_removable (variable, cJSON_IsObject(block) ? block : NULL) {
		if (!text_matches(variable->string, SECRET_VARIABLES))
			continue;
		loan_set_variable(loan, variable->string, variable->valuestring);
		json_remove(block, variable);
	}
}

static const char *chosen_server(const cJSON *config)
{
	const cJSON *profile = json_member(json_get(config, "profiles"), json_text(config, "profile"));
	const char *name =
	    json_string(json_get(profile, "model_provider") ? profile : config, "model_provider");
	return name ? name : "openai";
}

static void edit(cJSON *loan)
{
	cJSON *config = loan_object(json_get(loan, "files"), "config.toml");
	move_variables(loan, config);
	autojson cJSON *before = json_copy(loan);
	const cJSON *settings = loan_file(before, "config.toml"),
	            *login = loan_file(before, "auth.json");
	const char *chosen = chosen_server(settings),
	           *store = json_text(settings, "cli_auth_credentials_store");
	const cJSON *server = json_member(json_get(settings, "model_providers"), chosen);
	bool needs_login = text_equal(chosen, "openai") || json_true(server, "requires_openai_auth");
	if (text_equal(store, "keyring"))
		login = NULL; /* at the desk the file is not read */
	json_set(config, "cli_auth_credentials_store", NULL);

	autojson cJSON *key = NULL;
	bool has_key = json_is(login, "auth_mode", "apikey") ||
	               (!json_string(login, "auth_mode") && json_string(login, "OPENAI_API_KEY"));
	if (!has_key && cJSON_IsObject(json_get(login, "tokens")))
		lend_subscription(loan, login, needs_login);
	else if (!(key = lend_key(loan, before, login)) && needs_login &&
	         text_in(store, "keyring auto"))
		die(EX_CONFIG,
		    "Codex keeps its login in the keyring, which claw cannot read. Set "
		    "cli_auth_credentials_store = \"file\" in its config.toml, and log in again");
	else if (!key && needs_login && json_string(login, "auth_mode"))
		die(EX_CONFIG, "claw cannot lend Codex's login of the kind %s",
		    json_text(login, "auth_mode"));

	route_servers(loan, before, chosen, key);
	allow_local_server(loan, chosen);
	lend_named_files(loan, config, "");
	json_each (profile, json_get(config, "profiles"))
		lend_named_files(loan, profile, profile->string ? profile->string : "");
}

int main(int argc, char **argv)
{
	return loan_main(argc, argv, edit);
}
