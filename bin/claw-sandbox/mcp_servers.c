#include "mcp_servers.h"

#include "agent_setup.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "driver/provider.h"
#include "keys.h"
#include "mount_policy.h"
#include "owner_settings.h"
#include "store/settings/settings.h"
#include "toolchains.h"

#include <stdio.h>

/*
 * The tables of all the manifest's `mcp_file` lines, as if they were in one file. Claude Code keeps
 * a table for each directory too, under `projects`. Caller frees.
 */
static cJSON *read_tables(const cJSON *manifest)
{
	cJSON *all = cJSON_CreateObject();
	json_each (line, json_get(manifest, "mcp_file")) {
		autologin struct login_file file = login_file_of(manifest, line);
		autofree char *keys = format("%s projects", file.only);
		file.only = keys;
		autojson cJSON *settings = login_file_read(&file);
		json_each (table, settings)
			json_each (member, cJSON_IsObject(table) ? table : NULL)
				json_set(loan_object(all, table->string), member->string, json_copy(member));
	}
	return all;
}

static void list_names(struct strings *names, const cJSON *settings, const char *key)
{
	const cJSON *table = json_get(settings, key);
	json_each (server, cJSON_IsObject(table) ? table : NULL)
		strings_add_once(names, server->string);
	json_each (project, json_get(settings, "projects"))
		list_names(names, project, key);
}

static void pass_variable(struct sandbox *sandbox, const char *name)
{
	autostrings struct strings chat_tokens = settings_secret_variables();
	if (!name || json_get(sandbox->variables, name) || strings_have(&chat_tokens, name))
		return;
	if (keys_include(name))
		workspace_alert(sandbox->workspace,
		                "an MCP server does not get %s, which is a model's key. To let it into the "
		                "sandbox, give it another name",
		                name);
	else
		json_set_string(sandbox->variables, name,
		                keys_desks_secret(name) ? keys_desks_secret(name) : owner_variable(name));
}

static void pass_variables_after(struct sandbox *sandbox, const char *text, const char *opening)
{
	while (text && (text = strstr(text, opening))) {
		text += strlen(opening);
		autofree char *name = xstrndup(text, strcspn(text, ":}"));
		pass_variable(sandbox, name);
	}
}

/* Passes on the variables that a server's settings use, and spells out the owner's home in them. */
static void resolve_references(struct sandbox *sandbox, cJSON *value, bool names_variables)
{
	json_each (member, value)
		resolve_references(
		    sandbox, member,
		    names_variables ||
		        (member->string &&
		         text_in(member->string, "env_vars bearer_token_env_var env_http_headers")));
	const char *text = cJSON_GetStringValue(value);
	if (names_variables)
		pass_variable(sandbox, text);
	if (text && *text == '$' && text[1] != '{')
		pass_variable(sandbox, text + 1);
	pass_variables_after(sandbox, text, "${");
	pass_variables_after(sandbox, text, "{env:");
	if (text && (text_starts(text, "~/") || text_starts(text, "${HOME}/"))) {
		autofree char *absolute = format("%s%s", owner_home(), strchr(text, '/'));
		cJSON_SetValuestring(value, absolute);
	}
}

/* A script needs the rest of its package, if it lies in one. Caller frees. */
static char *package_of(const char *script)
{
	static const char *const marks[] = {"package.json", "pyproject.toml", "requirements.txt"};
	autofree char *directory =
	    text_in(strrchr(script, '.') ? strrchr(script, '.') : "", ".js .mjs .cjs .ts .py")
	        ? realpath(script, NULL)
	        : NULL;
	while (directory && !mount_policy_is_private(directory)) {
		for (size_t i = 0; i < COUNT(marks); i++) {
			autofree char *mark = format("%s/%s", directory, marks[i]);
			if (file_exists(mark))
				return xstrdup(directory);
		}
		replace(&directory, path_parent(directory));
	}
	return NULL;
}

/* Any other directory among the arguments is the server's data, which is the owner's to mount. */
static void show_program(struct view *view, const cJSON *server)
{
	/* The command is either the program, or a list that has the arguments too. */
	const cJSON *words = json_first(json_get(server, "command"));
	const char *command = words ? cJSON_GetStringValue(words) : json_string(server, "command");
	const char *option = "";
	if (command && *command == '/')
		toolchains_show_program(view, command);
	agent_setup_show(view, json_string(server, "cwd"));
	const cJSON *argument = words ? words->next : json_first(json_get(server, "args"));
	for (; argument; argument = argument->next) {
		const char *path = cJSON_IsString(argument) ? argument->valuestring : "";
		autofree char *package = *path == '/' ? package_of(path) : NULL;
		agent_setup_show(view, package);
		if (!path_is_directory(path) || text_in(option, "--directory --project"))
			agent_setup_show(view, path);
		option = path;
	}
}

void mcp_servers_lend(struct sandbox *sandbox, struct view *view)
{
	const cJSON *line = json_first(json_get(sandbox->manifest, "mcp_file"));
	if (!line)
		return;
	const cJSON *wanted = setting("models.%s.mcp_servers", sandbox->provider);
	autologin struct login_file file = login_file_of(sandbox->manifest, line);
	autojson cJSON *settings = json_first(wanted) ? read_tables(sandbox->manifest) : NULL;
	autojson cJSON *lent = cJSON_CreateObject();
	autostrings struct strings known = {0};
	list_names(&known, settings, file.only);
	const cJSON *at_desk = json_member(json_get(settings, "projects"), sandbox->project.desk);
	json_each (item, wanted) {
		const char *name = item->valuestring;
		cJSON *server = json_member(json_get(at_desk, file.only), name);
		if (!server)
			server = json_member(json_get(settings, file.only), name);
		if (!strings_have(&known, name))
			workspace_alert(sandbox->workspace,
			                "models.%s.mcp_servers names %s, which is not in %s", sandbox->provider,
			                name, file.original);
		resolve_references(sandbox, server, false);
		show_program(view, server);
		json_set(lent, name, json_copy(server));
	}
	owner_settings_merge(sandbox, &file, lent);
}

void mcp_servers_print(const char *provider)
{
	const cJSON *manifest = manifest_find(DRIVER_MANIFESTS, provider);
	const cJSON *line = json_first(json_get(manifest, "mcp_file"));
	if (!line)
		return;
	autologin struct login_file file = login_file_of(manifest, line);
	autojson cJSON *settings = read_tables(manifest);
	autostrings struct strings names = {0};
	list_names(&names, settings, file.only);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *safe = text_one_line(names.items[i]);
		puts(safe);
	}
}
