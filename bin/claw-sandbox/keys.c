#include "keys.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "driver/provider.h"
#include "login_file.h"
#include "store/settings/manifest.h"

#define QUANTITY_VARIABLES "*_TOKENS *_MS" /* such as MAX_THINKING_TOKENS */

extern char **environ;

static cJSON *desks_secrets;

/* The words of a manifest's `key` line. The paths follow. */
enum {
	VARIABLE,
	HEADERS,
	URL_VARIABLE,
	DEFAULT_URL,
	PATHS,
};

static struct strings key_line(const cJSON *manifest, const cJSON *line)
{
	struct strings words = {0};
	strings_split(&words, line->valuestring, " ");
	if (words.count <= PATHS)
		die(EX_CONFIG,
		    "%s's manifest has a key line that is not: "
		    "key VARIABLE HEADER URL_VARIABLE URL PATH...",
		    manifest->string);
	return words;
}

bool keys_include(const char *name)
{
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		if (provider_names_key(manifest, name))
			return true;
	return false;
}

bool keys_are_sent_to(const char *name)
{
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		json_each (line, json_get(manifest, "key")) {
			autostrings struct strings words = key_line(manifest, line);
			if (text_equal(words.items[URL_VARIABLE], name))
				return true;
		}
	return false;
}

static bool is_token_for(const cJSON *manifest, const char *value)
{
	const char *start = manifest_value(manifest, "token_prefix");
	return start && text_starts(value + strspn(value, TEXT_SPACE), start);
}

static bool is_subscription_token(const char *value)
{
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		if (is_token_for(manifest, value))
			return true;
	return false;
}

static void inherit(cJSON *variables, const char *name)
{
	if (!json_get(variables, name))
		json_set_string(variables, name, getenv(name));
}

void keys_inherit(const struct sandbox *sandbox)
{
	if (sandbox->shared) {
		json_each (variable, sandbox->variables)
			if (is_subscription_token(variable->valuestring))
				die(EX_CONFIG,
				    "%s in models.guest_env is a subscription's token, which may serve only "
				    "its owner; put an API key there",
				    variable->string);
		return;
	}
	for (char **entry = environ; *entry; entry++) {
		autofree char *name = xstrndup(*entry, strcspn(*entry, "="));
		if (provider_names_key(sandbox->manifest, name))
			inherit(sandbox->variables, name);
	}
	json_each (line, json_get(sandbox->manifest, "key")) {
		autostrings struct strings words = key_line(sandbox->manifest, line);
		inherit(sandbox->variables, words.items[URL_VARIABLE]);
	}
}

/* Whether some string in `value` is NAME, or holds $NAME or ${NAME}. */
static bool refers_to(const cJSON *value, const char *name)
{
	json_each (member, value)
		if (refers_to(member, name))
			return true;
	const char *text = cJSON_GetStringValue(value);
	for (const char *at = text; at && (at = strchr(at, '$'));) {
		at += 1 + (at[1] == '{');
		if (text_starts(at, name) && !text_is_alnum(at[strlen(name)]) && at[strlen(name)] != '_')
			return true;
	}
	return text_equal(text, name);
}

/* Whether a key's command reads it, or another agent's settings name it as a server's key. */
static bool feeds_a_key(const struct sandbox *sandbox, const cJSON *loan, const cJSON *variable)
{
	const char *name = variable->string;
	if (!text_matches(name, SECRET_VARIABLES) || sandbox->shared ||
	    provider_names_key(sandbox->manifest, name))
		return false;
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		json_each (line, manifest == sandbox->manifest ? NULL : json_get(manifest, "login_file")) {
			autologin struct login_file file = login_file_of(manifest, line);
			autofree char *text = file.in_home ? NULL : file_text(file.original);
			autojson cJSON *content = login_file_parse(&file, text);
			login_file_remove_keys(&file, content, false);
			if (refers_to(content, name))
				return true;
		}
	return refers_to(json_get(loan, "headers"), name) || refers_to(json_get(loan, "routes"), name);
}

/* The agent must hold a token of its own subscription itself. */
static bool is_key(const struct sandbox *sandbox, const cJSON *loan, const cJSON *variable)
{
	return !is_token_for(sandbox->manifest, variable->valuestring) &&
	       (keys_include(variable->string) || is_subscription_token(variable->valuestring));
}

static void withhold(const struct sandbox *sandbox, cJSON *loan,
                     bool (*applies)(const struct sandbox *, const cJSON *loan,
                                     const cJSON *variable))
{
	cJSON *variables = json_get(loan, "variables");
	json_each_removable (variable, variables) {
		if (text_blank(variable->valuestring) || strstr(variable->valuestring, LOAN_PLACEHOLDER) ||
		    !applies(sandbox, loan, variable))
			continue;
		log_info("%s is a model's key, so the sandbox of %s does not get it", variable->string,
		         sandbox->provider);
		json_remove(variables, variable);
	}
}

static const char *url_of(const cJSON *loan, const struct strings *words)
{
	const char *given = loan_variable(loan, words->items[URL_VARIABLE]);
	return given || text_equal(words->items[DEFAULT_URL], "-") ? given : words->items[DEFAULT_URL];
}

/* The lines that share a URL_VARIABLE make one route, whose headers gather under that name. */
static void take_keys(const cJSON *manifest, cJSON *loan)
{
	json_each (line, json_get(manifest, "key")) {
		autostrings struct strings words = key_line(manifest, line);
		const char *value = loan_variable(loan, words.items[VARIABLE]);
		autojson cJSON *key = key_of_text(value);
		if (!key || !url_of(loan, &words) || is_subscription_token(value))
			continue;
		headers_set_key(loan_object(json_get(loan, "headers"), words.items[URL_VARIABLE]),
		                words.items[HEADERS], key);
		loan_set_variable(loan, words.items[VARIABLE], LOAN_PLACEHOLDER);
	}
}

static void route_keys(const struct sandbox *sandbox, const cJSON *manifest, cJSON *loan)
{
	take_keys(manifest, loan);
	json_each (line, json_get(manifest, "key")) {
		autostrings struct strings words = key_line(manifest, line);
		autobuf struct buf paths = {0};
		const char *name = words.items[URL_VARIABLE], *url = url_of(loan, &words);
		const cJSON *headers = json_get(json_get(loan, "headers"), name);
		if (!url || text_starts(url, LOAN_GATEWAY))
			continue;
		if (!json_first(headers)) {
			if (manifest == sandbox->manifest)
				loan_allow(loan, url);
			continue;
		}
		for (size_t i = PATHS; i < words.count; i++)
			buf_printf(&paths, "%s ", words.items[i]);
		autofree char *address = loan_route(loan, url, buf_text(&paths), headers);
		loan_set_variable(loan, name, address);
	}
}

/* The owner gave these to the agent at the desk, in its own settings, and never to claw. */
static void withhold_desks_secrets(const struct sandbox *sandbox, cJSON *loan)
{
	desks_secrets = cJSON_CreateObject();
	autojson cJSON *variables = json_copy(json_get(loan, "variables"));
	json_each (variable, variables) {
		const char *name = variable->string, *value = variable->valuestring;
		const char *given = json_string(sandbox->variables, name);
		if (!text_matches(name, SECRET_VARIABLES) || text_matches(name, QUANTITY_VARIABLES) ||
		    text_equal(value, given) || strstr(value, LOAN_PLACEHOLDER) ||
		    is_token_for(sandbox->manifest, value))
			continue;
		if (!given)
			log_info("%s in the agent's settings may be a secret; to give it to the sandbox, put "
			         "it in models.env",
			         name);
		json_set_string(desks_secrets, name, value);
		loan_set_variable(loan, name, given);
	}
}

const char *keys_desks_secret(const char *name)
{
	return json_string(desks_secrets, name);
}

void keys_route(const struct sandbox *sandbox, cJSON *loan)
{
	withhold(sandbox, loan, feeds_a_key);
	route_keys(sandbox, sandbox->manifest, loan);
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		if (manifest != sandbox->manifest)
			route_keys(sandbox, manifest, loan);
	withhold_desks_secrets(sandbox, loan);
	withhold(sandbox, loan, is_key);
}

void keys_withhold_all(cJSON *variables)
{
	json_each_removable (variable, variables)
		if (text_matches(variable->string, SECRET_VARIABLES) || keys_include(variable->string))
			json_remove(variables, variable);
}
