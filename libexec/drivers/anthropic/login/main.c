/* Moves Claude Code's keys to where the manifest's key lines route them, and lends its token. */
#include "base/log.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "keychain.h"

#define APPROVED_LENGTH 20 /* it remembers an approved key by that many last letters */

static bool is_on(const cJSON *loan, const char *name)
{
	autofree char *value = xstrdup(loan_variable(loan, name));
	return value && text_in(text_lower(text_trim(value)), "1 true yes on");
}

static cJSON *headers_of(cJSON *loan)
{
	bool bedrock = is_on(loan, "CLAUDE_CODE_USE_BEDROCK");
	return loan_object(json_get(loan, "headers"),
	                   bedrock ? "ANTHROPIC_BEDROCK_BASE_URL" : "ANTHROPIC_BASE_URL");
}

/* Left in settings.json, they would override the addresses and placeholders that claw sets. */
static void move_variables(cJSON *loan, cJSON *settings)
{
	cJSON *block = json_get(settings, "env");
	json_each_removable (variable, cJSON_IsObject(block) ? block : NULL) {
		if (text_equal(variable->string, "PATH"))
			continue;
		autofree char *value =
		    cJSON_IsString(variable) ? xstrdup(variable->valuestring) : json_print(variable);
		if (!text_matches(variable->string, "HOME CLAW_* CLAUDE_CONFIG_DIR"))
			loan_set_variable(loan, variable->string, value);
		json_remove(block, variable);
	}
	if (!json_first(block))
		json_set(settings, "env", NULL);
}

/* Their lasting credentials sign requests or buy tokens, which the gateway does not do. */
static void refuse_other_clouds(const cJSON *loan)
{
	static const char *const clouds[][2] = {
	    {"CLAUDE_CODE_USE_VERTEX", "Vertex AI"},
	    {"CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry"},
	    {"CLAUDE_CODE_USE_MANTLE", "Bedrock's Mantle"},
	    {"CLAUDE_CODE_USE_ANTHROPIC_AWS", "Claude Platform on AWS"},
	};
	for (size_t i = 0; i < COUNT(clouds); i++)
		if (is_on(loan, clouds[i][0]))
			die(EX_CONFIG,
			    "%s is set, and claw cannot run Claude Code on %s. Unset it, or put a gateway of "
			    "your own in ANTHROPIC_BASE_URL",
			    clouds[i][0], clouds[i][1]);
}

static void use_bedrock(cJSON *loan)
{
	if (!loan_variable(loan, "AWS_BEARER_TOKEN_BEDROCK") &&
	    !is_on(loan, "CLAUDE_CODE_SKIP_BEDROCK_AUTH"))
		die(EX_CONFIG, "CLAUDE_CODE_USE_BEDROCK is set, and claw cannot sign requests with AWS "
		               "credentials. Put a Bedrock API key in AWS_BEARER_TOKEN_BEDROCK");
	const char *region = loan_named_variable(loan, "AWS_REGION");
	if (!region)
		region = loan_named_variable(loan, "AWS_DEFAULT_REGION");
	if (!region)
		die(EX_CONFIG, "CLAUDE_CODE_USE_BEDROCK is set, but AWS_REGION is not");
	autofree char *url = format("https://bedrock-runtime.%s.amazonaws.com", region);
	loan_set_variable(loan, "AWS_REGION", region);
	if (!loan_variable(loan, "ANTHROPIC_BEDROCK_BASE_URL"))
		loan_set_variable(loan, "ANTHROPIC_BEDROCK_BASE_URL", url);
}

/* The variable has a line for each, as Name: value. */
static void take_custom_headers(cJSON *loan)
{
	const char *given = loan_variable(loan, "ANTHROPIC_CUSTOM_HEADERS");
	autostrings struct strings lines = {0};
	autobuf struct buf lent = {0};
	strings_split(&lines, given ? given : "", "\r\n");
	for (size_t i = 0; i < lines.count; i++) {
		char *value = lines.items[i], *name = text_trim(strsep(&value, ":"));
		if (!value)
			continue;
		bool secret = header_may_be_secret(name);
		if (secret)
			headers_set(headers_of(loan), name, key_of_text(value));
		buf_printf(&lent, "%s: %s\n", name, secret ? LOAN_PLACEHOLDER : text_trim(value));
	}
	if (given)
		loan_set_variable(loan, "ANTHROPIC_CUSTOM_HEADERS", buf_text(&lent));
}

static void take_helper(cJSON *loan, cJSON *settings)
{
	const char *line = json_text(settings, "apiKeyHelper");
	const char *lifetime = loan_named_variable(loan, "CLAUDE_CODE_API_KEY_HELPER_TTL_MS");
	if (text_blank(line))
		return;
	autojson cJSON *key =
	    key_of_shell_line(line, lifetime ? strtoll(lifetime, NULL, 10) : KEY_COMMAND_LIFETIME);
	headers_set_key(headers_of(loan), "x-api-key,authorization", key);
	json_set_string(settings, "apiKeyHelper", "echo " LOAN_PLACEHOLDER);
}

/* True if it is in use. */
static bool lend_subscription(cJSON *loan, bool has_key)
{
	cJSON *files = json_get(loan, "files");
	cJSON *login = json_get(loan_file(loan, ".credentials.json"), "claudeAiOauth");
	bool by_variable = loan_variable(loan, "CLAUDE_CODE_OAUTH_TOKEN");
	if (has_key || by_variable || !*json_text(login, "accessToken")) {
		json_set(files, ".credentials.json", NULL);
		return by_variable;
	}
	if (*json_text(login, "refreshToken") && json_integer(login, "expiresAt"))
		loan_add_subscription(loan, "claude.ai", json_integer(login, "expiresAt"));
	json_set(login, "refreshToken", cJSON_CreateNull());
	json_set(files, ".credentials.json", json_make("{claudeAiOauth: %p}", json_copy(login)));
	return true;
}

/* The key that /login made. It is the last choice. */
static void take_saved_key(cJSON *loan, bool needed)
{
	cJSON *state = loan_file(loan, ".claude.json");
	const char *in_file = json_string(state, "primaryApiKey");
	autofree char *saved = !needed ? NULL : in_file ? xstrdup(in_file) : keychain_read(loan, "");
	if (saved)
		loan_set_variable(loan, "ANTHROPIC_API_KEY", saved);
	json_set(state, "primaryApiKey", NULL);
	json_set(state, "customApiKeyResponses",
	         state ? json_make("{approved: [%s], rejected: []}",
	                           &LOAN_PLACEHOLDER[strlen(LOAN_PLACEHOLDER) - APPROVED_LENGTH])
	               : NULL);
}

static void edit(cJSON *loan)
{
	cJSON *settings = loan_file(loan, "settings.json");
	move_variables(loan, settings);
	refuse_other_clouds(loan);
	bool bedrock = is_on(loan, "CLAUDE_CODE_USE_BEDROCK");
	if (bedrock)
		use_bedrock(loan);
	take_helper(loan, settings);
	take_custom_headers(loan);

	bool has_key = bedrock || !text_blank(json_text(settings, "apiKeyHelper")) ||
	               loan_variable(loan, "ANTHROPIC_API_KEY") ||
	               loan_variable(loan, "ANTHROPIC_AUTH_TOKEN");
	autofree char *saved = has_key ? NULL : keychain_read(loan, "-credentials");
	if (saved)
		json_set(json_get(loan, "files"), ".credentials.json",
		         json_parse(saved, strlen(saved), NULL));
	bool subscribed = lend_subscription(loan, has_key);
	take_saved_key(loan, !has_key && !subscribed);
}

int main(int argc, char **argv)
{
	return loan_main(argc, argv, edit);
}
