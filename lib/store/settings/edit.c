#include "store/settings/edit.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/document.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

char *settings_key(const char *typed, char **error)
{
	autofree char *key = text_lower(xstrdup(typed));
	if (schema_find(key) || schema_is_group(key))
		return xstrdup(key);
	const char *dot = strrchr(typed, '.');
	autofree char *parent_key = xstrndup(key, dot ? (size_t)(dot - typed) : 0);
	const struct setting *parent = schema_find(parent_key);
	if (dot && parent && parent->type == SETTING_MAP)
		return format("%s%s", parent_key, dot);
	*error = document_unknown_key(key);
	return NULL;
}

static cJSON *edited_list(const cJSON *old, enum settings_edit edit, const cJSON *value)
{
	cJSON *list = cJSON_CreateArray();
	json_each (item, old)
		if (!cJSON_Compare(item, value, true))
			cJSON_AddItemToArray(list, json_copy(item));
	if (edit == SETTINGS_ADD)
		cJSON_AddItemToArray(list, json_copy(value));
	return list;
}

char *settings_edit(enum settings_edit edit, const char *key, const cJSON *value)
{
	autofree char *lock_path = home_path("state/settings.lock");
	autoclose int lock = lock_wait(lock_path);
	if (lock < 0)
		return format("cannot lock %s: %s", lock_path, strerror(errno));

	char *error = NULL;
	autofree char *path = home_path(SETTINGS_FILE);
	autojson cJSON *document = document_read(path, &error);
	if (!document)
		return error;
	if (edit == SETTINGS_SET)
		document_put(document, key, value ? json_copy(value) : NULL);
	else
		document_put(document, key, edited_list(json_get(document, key), edit, value));
	autojson cJSON *checked = document_check(document, &error);
	if (!checked)
		return error;

	autofree char *body = cJSON_Print(checked);
	autofree char *text = format("%s\n", body);
	autofree char *target = realpath(path, NULL); /* it may be a link into the user's dotfiles */
	if (!file_replace(target ? target : path, text, FILE_SYNCED))
		return format("cannot write %s: %s", path, strerror(errno));
	settings_refresh();
	return NULL;
}
