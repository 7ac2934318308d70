#include "owner_settings.h"

#include "base/file/file.h"
#include "base/log.h"
#include "store/settings/home.h"
#include "view.h"
#include "workspace/beneath.h"

void owner_settings_merge(const struct sandbox *sandbox, const struct login_file *file,
                          const cJSON *members)
{
	autofree char *list = home_path("state/workspaces/%s/setup/%s-%s", sandbox->workspace,
	                                file->provider, file->only);
	autojson cJSON *before = file_json(list), *now = cJSON_CreateArray();
	if (!json_first(before) && !json_first(members))
		return;
	autofree char *held = beneath_read(sandbox->home, file->copy);
	autojson cJSON *copy = login_file_parse(file, held);
	if (!copy)
		copy = cJSON_CreateObject();
	const cJSON *old = json_get(copy, file->only);
	cJSON *table = cJSON_IsObject(old) ? json_copy(old) : cJSON_CreateObject();
	json_each (name, before)
		json_set(table, name->valuestring, NULL);
	json_each (member, members) {
		json_set(table, member->string, json_copy(member));
		cJSON_AddItemToArray(now, cJSON_CreateString(member->string));
	}
	bool current = cJSON_Compare(old, table, true);
	json_set(copy, file->only, table);
	autofree char *text = login_file_print(file, copy);
	if ((!current && !beneath_write(sandbox->home, file->copy, text)) ||
	    (!cJSON_Compare(before, now, true) && !file_replace_json(list, now, FILE_UNSYNCED)))
		die(EX_TEMPFAIL, "cannot write %s in %s: %s", file->copy, sandbox->home, strerror(errno));
}

/* Inside, ~ is the private home, so a rule such as Read(~/notes/a) also gets the owner's path. */
static cJSON *for_both_homes(const cJSON *rules)
{
	cJSON *both = json_copy(rules);
	json_each (rule, cJSON_IsArray(rules) ? rules : NULL) {
		const char *text = cJSON_GetStringValue(rule), *path = text ? strstr(text, "(~/") : NULL;
		if (!path)
			continue;
		autofree char *absolute =
		    format("%.*s(/%s%s", (int)(path - text), text, owner_home(), path + 2);
		cJSON_AddItemToArray(both, cJSON_CreateString(absolute));
	}
	return both;
}

void owner_settings_lend_rules(const struct sandbox *sandbox)
{
	json_each (line, json_get(sandbox->manifest, "rules_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		autojson cJSON *settings = login_file_read(&file);
		const cJSON *table = json_first(settings);
		autojson cJSON *rules =
		    json_make("{deny: %p, ask: %p}", for_both_homes(json_get(table, "deny")),
		              for_both_homes(json_get(table, "ask")));
		owner_settings_merge(sandbox, &file, rules);
	}
}
