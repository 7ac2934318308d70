#include "workspace/conversation.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#include <errno.h>

char *conversation_path(const char *workspace, const char *topic, const char *folder,
                        const char *suffix)
{
	autofree char *file = format("%s/%s%s", folder, topic ? topic : "workspace", suffix);
	return workspace_state(workspace, file);
}

static char *choices_path(const char *workspace, const char *topic)
{
	return conversation_path(workspace, topic, "choices", ".json");
}

static char *own_value(const char *workspace, const char *topic, const char *key)
{
	autofree char *path = choices_path(workspace, topic);
	autojson cJSON *choices = file_json(path);
	return xstrdup(cJSON_GetStringValue(json_member(choices, key)));
}

char *conversation_setting(const char *workspace, const char *topic, const char *key, ...)
{
	va_list values;
	va_start(values, key);
	autofree char *whole_key = vformat(key, values);
	va_end(values);
	char *value = topic ? own_value(workspace, topic, whole_key) : NULL;
	if (!value)
		value = own_value(workspace, NULL, whole_key);
	return value ? value : xstrdup(setting_text("%s", whole_key));
}

struct session conversation_session(const char *workspace, const char *topic)
{
	autofree char *provider = conversation_setting(workspace, topic, "models.provider");
	return session_current(workspace, provider, topic);
}

static const char *name_in(const char *variable, const char *otherwise)
{
	const char *name = getenv(variable);
	if (name && *name && !text_is_name(name))
		die(EX_USAGE, "%s is not a plain name", variable);
	return name && *name ? name : otherwise;
}

const char *conversation_workspace(void)
{
	return name_in("CLAW_WORKSPACE", WORKSPACE_MAIN);
}

const char *conversation_topic(void)
{
	return name_in("CLAW_TOPIC", NULL);
}

char *conversation_provider(const char *workspace)
{
	return conversation_setting(workspace, conversation_topic(), "models.provider");
}

bool conversation_set(const char *workspace, const char *topic, const char *key, const char *value)
{
	autofree char *path = choices_path(workspace, topic);
	autofree char *lock_path = workspace_state(workspace, "choices/lock");
	autoclose int lock = lock_wait(lock_path);
	autojson cJSON *old = file_json(path);
	if (!old && file_error_is_transient(errno)) /* or its other choices would be lost */
		return false;
	autojson cJSON *choices = cJSON_IsObject(old) ? json_copy(old) : cJSON_CreateObject();
	json_set_string(choices, key, value);
	return file_replace_json(path, choices, FILE_SYNCED);
}
