/*
 * Makes one file of settings for opencode out of the owner's own, with no key in it. It also says
 * which tools ask for permission, so there is a file for each value of CLAW_APPROVALS.
 */
#include "base/text/text.h"
#include "driver/loan.h"
#include "providers.h"

#define RECENT_FILE ".local/state/opencode/model.json"
#define READING_TOOLS "read glob grep list lsp skill todowrite"

static void merge(cJSON *target, const cJSON *source)
{
	json_each (value, source) {
		cJSON *old = json_member(target, value->string);
		if (cJSON_IsObject(old) && cJSON_IsObject(value))
			merge(old, value);
		else
			json_set(target, value->string, json_copy(value));
	}
}

static void replace_action(cJSON *rules, const char *old, const char *new)
{
	json_each (rule, rules)
		replace_action(rule, old, new);
	if (text_equal(cJSON_GetStringValue(rules), old))
		replace(&rules->valuestring, xstrdup(new));
}

/* The last rule that fits wins, so claw's go before the owner's. */
static cJSON *add_default_rules(cJSON *config, cJSON *rules)
{
	const cJSON *own = json_get(config, "permission");
	if (cJSON_IsString(own))
		json_set(rules, "*", json_copy(own));
	json_each (rule, cJSON_IsObject(own) ? own : NULL) {
		cJSON *usual = cJSON_DetachItemFromObjectCaseSensitive(rules, rule->string);
		cJSON *table = cJSON_IsObject(rule) ? json_make("{}") : NULL;
		if (table && cJSON_IsString(usual))
			json_set(table, "*", json_copy(usual));
		merge(table, table ? rule : NULL);
		json_set(rules, rule->string, table ? table : json_copy(rule));
		cJSON_Delete(usual);
	}
	json_set(config, "permission", rules);
	return rules;
}

static void ask_before_changes(cJSON *config)
{
	/* The tools of an MCP server are named SERVER_TOOL. */
	cJSON *defaults =
	    json_make("{read: allow, bash: ask, edit: ask, webfetch: ask, websearch: ask}");
	json_set_string(defaults, "*_*", "ask");
	cJSON *rules = add_default_rules(config, defaults);
	json_each (rule, rules)
		if (!text_in(rule->string, READING_TOOLS))
			replace_action(rule, "allow", "ask");
}

/* Its defaults ask about these to protect the machine, which here the sandbox does. */
static void allow_what_the_sandbox_confines(cJSON *config)
{
	add_default_rules(config,
	                  json_make("{external_directory: allow, read: allow, doom_loop: deny}"));
}

/*
 * Over this protocol it forgets the last choice, and prefers its maker's free models to any that
 * the owner has a key for. Those get the owner's files only if the owner has chosen them.
 */
static void keep_owners_model(const cJSON *loan, cJSON *config)
{
	const cJSON *recent = json_first(json_get(loan_file(loan, RECENT_FILE), "recent"));
	autofree char *last =
	    format("%s/%s", json_text(recent, "providerID"), json_text(recent, "modelID"));
	if (recent && !json_get(config, "model"))
		json_set_string(config, "model", last);
	if (json_get(config, "provider.opencode") ||
	    text_starts(json_text(config, "model"), "opencode/"))
		return;
	json_append(config, "disabled_providers", cJSON_CreateString("opencode"));
}

/* The sandbox has none of the files that the owner's settings name. */
static void include_prompts(const cJSON *loan, const cJSON *entries, const char *key)
{
	json_each (entry, entries) {
		const char *text = json_text(entry, key);
		if (!text_starts(text, "{file:") || !text_ends(text, "}"))
			continue;
		autofree char *name = xstrndup(text + strlen("{file:"), strlen(text) - strlen("{file:}"));
		autofree char *content = referenced_file(loan, name);
		json_set_string(entry, key, content ? content : "");
	}
}

/* In a project it would not find the workspace's own skills. */
static void add_workspace(const cJSON *loan, cJSON *config)
{
	if (!loan_variable(loan, "CLAW_PROJECT"))
		return;
	autofree char *path = format("%s/.agents/skills", loan_variable(loan, "CLAW_FILES"));
	json_append(loan_object(config, "skills"), "paths", cJSON_CreateString(path));
}

/*
 * For its plugins, opencode installs a package from npm in each directory of settings.
 * Nothing that is lent needs the package, so its own directory is made to look complete. To fail
 * the installation would not do: if one is cut short, the next start waits a minute for its lock.
 */
static void skip_installation(cJSON *files)
{
	cJSON *lock = cJSON_CreateObject(), *own = loan_object(loan_object(lock, "packages"), "");
	json_set_string(loan_object(own, "dependencies"), "@opencode-ai/plugin", "*");
	json_set(files, "package-lock.json", lock);
	json_set_string(files, "node_modules/.keep", "\n");
}

/*
 * Over this protocol it drops a subagent's request for permission, and then waits for ever. The
 * variable is applied after all its settings, so that a project's cannot undo this.
 */
static void forbid_subagents(cJSON *loan)
{
	loan_set_variable(loan, "OPENCODE_PERMISSION", "{\"task\":\"deny\"}");
}

static void edit(cJSON *loan)
{
	static const char *const sources[] = {"config.json", "opencode.json", "opencode.jsonc"};
	const char *approvals = getenv("CLAW_APPROVALS");
	cJSON *config = cJSON_CreateObject();
	for (size_t i = 0; i < COUNT(sources); i++)
		merge(config, loan_file(loan, sources[i]));
	providers_route(loan, config);
	keep_owners_model(loan, config);
	include_prompts(loan, json_get(config, "agent"), "prompt");
	include_prompts(loan, json_get(config, "command"), "template");
	add_workspace(loan, config);
	json_set(config, "autoupdate", cJSON_CreateFalse());

	json_set(loan, "files", cJSON_CreateObject());
	skip_installation(json_get(loan, "files"));
	const char *name = "claw-terminal.json";
	if (approvals) {
		bool asks = !text_equal(approvals, "never");
		name = asks ? "claw-ask.json" : "claw-never.json";
		(asks ? ask_before_changes : allow_what_the_sandbox_confines)(config);
		forbid_subagents(loan);
		json_set(loan_object(config, "experimental"), "continue_loop_on_deny", cJSON_CreateTrue());
	}
	autofree char *path = format("%s/.config/opencode/%s", loan_variable(loan, "HOME"), name);
	loan_set_variable(loan, "OPENCODE_CONFIG", path);
	json_set(json_get(loan, "files"), name, config);
}

int main(int argc, char **argv)
{
	return loan_main(argc, argv, edit);
}
