#include "access/roster.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

#include <unistd.h>

static char *variables_path(const char *channel)
{
	return home_path("state/channels/%s/variables.json", channel);
}

static const char *variable_for(const char *channel, const char *list, bool *set)
{
	autofree char *key = format("channels.%s.%s", channel, list);
	const char *variable = settings_variable(key), *value = variable ? getenv(variable) : NULL;
	*set = value && !text_blank(value);
	return variable;
}

void roster_save_variables(const char *channel)
{
	autojson cJSON *saved = cJSON_CreateObject();
	json_each (value, setting("channels.%s", channel)) {
		bool set, list = text_in(value->string, ROSTER_LISTS); /* any other may be a secret */
		if (variable_for(channel, value->string, &set) && set)
			json_set(saved, value->string, list ? json_copy(value) : cJSON_CreateTrue());
	}
	autofree char *path = variables_path(channel);
	if (!saved->child)
		unlink(path);
	else if (!file_replace_json(path, saved, FILE_UNSYNCED))
		log_warn("cannot write %s: %s", path, strerror(errno));
}

static cJSON *saved_list(const char *channel, const char *list)
{
	autofree char *path = variables_path(channel);
	autojson cJSON *saved = file_json(path);
	return json_copy(json_get(saved, list));
}

const char *roster_variable(const char *channel, const char *list)
{
	bool set;
	const char *variable = variable_for(channel, list, &set);
	autojson cJSON *ids = saved_list(channel, list);
	return set || ids ? variable : NULL;
}

cJSON *roster_read(const char *channel, const char *list)
{
	cJSON *ids = saved_list(channel, list);
	return ids ? ids : json_copy(setting("channels.%s.%s", channel, list));
}

const char *roster_missing_variable(const char *channel, const char *keys)
{
	autofree char *path = variables_path(channel);
	autojson cJSON *saved = file_json(path);
	json_each (value, saved) {
		bool set;
		const char *variable = variable_for(channel, value->string, &set);
		if (variable && !set && text_in(value->string, keys))
			return variable;
	}
	return NULL;
}

const char *roster_receiver_channel(void)
{
	json_each (manifest, manifests(CHANNEL_MANIFESTS)) {
		autojson cJSON *owners = roster_read(manifest->string, "owners");
		if (json_first(owners) && roster_missing_variable(manifest->string, "owners bot_token"))
			return manifest->string;
	}
	return NULL;
}

char *roster_edit(enum settings_edit how, const char *channel, const char *list, const char *id)
{
	const char *variable = roster_variable(channel, list);
	autofree char *key = format("channels.%s.%s", channel, list);
	if (variable)
		return format(
		    "%s overrides %s: change %s there and restart claw, or run '%s= claw restart'",
		    variable, key, id, variable);
	autojson cJSON *item = cJSON_CreateString(id);
	return settings_edit(how, key, item);
}
