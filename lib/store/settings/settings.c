#include "store/settings/settings.h"

#include "base/file/file.h"
#include "base/file/watch.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/zone.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "store/settings/document.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"

static cJSON *current, *resumed;
static char *path, *loaded_version;
static callback *on_change;
static struct timer on_change_timer;

/* By name, as the maps of variables for the agent hold keys too. */
static void register_secrets(const cJSON *group)
{
	json_each (member, group) {
		autofree char *name = text_lower(xstrdup(member->string ? member->string : ""));
		if (cJSON_IsString(member) && (text_ends(name, "token") || text_ends(name, "key") ||
		                               text_ends(name, "secret") || text_ends(name, "password")))
			secret_register(member->valuestring);
		register_secrets(member);
	}
}

/* Where a channel's receiver notes an account that counts as an owner, or NULL. Caller frees. */
static char *owner_file(const cJSON *manifest)
{
	const char *name = manifest_value(manifest, "owner_file");
	return name ? home_path("state/channels/%s/%s", manifest->string, name) : NULL;
}

/* Text that changes whenever the settings would. Caller frees. */
static char *file_version(void)
{
	struct stat status = {0};
	struct buf version = {0};
	stat(path, &status);
	buf_printf(&version, "%llu %lld %lld", (unsigned long long)status.st_ino,
	           (long long)status.st_size, platform_modified(&status));
	json_each (manifest, manifests(CHANNEL_MANIFESTS)) {
		autofree char *file = owner_file(manifest);
		if (file && stat(file, &status) == 0)
			buf_printf(&version, " %lld", platform_modified(&status));
	}
	return buf_take(&version);
}

static void add_linked_owners(cJSON *document)
{
	json_each (manifest, manifests(CHANNEL_MANIFESTS)) {
		autofree char *file = owner_file(manifest);
		autofree char *id = file ? file_text(file) : NULL;
		if (!id || !*id)
			continue;
		id[strcspn(id, TEXT_SPACE)] = '\0';
		cJSON *channel = json_get(json_get(document, "channels"), manifest->string);
		cJSON_AddItemToArray(json_get(channel, "owners"), cJSON_CreateString(id));
	}
}

static void put_in_force(cJSON *document)
{
	cJSON_Delete(current);
	current = document;
	register_secrets(current);
	for (const struct setting *row = schema_first(); row; row = row->next)
		if (row->type == SETTING_SECRET && json_get(current, row->key))
			secret_register(json_string(current, row->key));
	log_set_level(setting_text("log_level"));
	zone_use(setting_text("timezone"));
}

/* Returns NULL, or the mistake; caller frees. */
static char *load(void)
{
	char *error = NULL;
	replace(&loaded_version, file_version());
	cJSON *document = document_read(path, &error);
	/* An editor that saves in place empties the file first. Ignore that, rather than reset. */
	bool emptied = current && document && !document->child;
	register_secrets(document);
	if (!document || emptied || !document_complete(document, &error)) {
		cJSON_Delete(document);
		return error;
	}
	add_linked_owners(document);
	put_in_force(document);
	return NULL;
}

char *settings_print(void)
{
	return json_print(current);
}

void settings_resume(const char *printed)
{
	resumed = json_parse(printed, strlen(printed), NULL);
}

void settings_open(const char *log_topic)
{
	home_open(log_topic);
	replace(&path, home_path(SETTINGS_FILE));
	if (resumed) {
		put_in_force(resumed);
		settings_refresh();
		return;
	}
	autofree char *error = load();
	if (error)
		die(file_error_is_transient(errno) ? EX_TEMPFAIL : EX_CONFIG, "%s", error);
}

void settings_refresh(void)
{
	if (!current)
		return;
	autofree char *version = file_version();
	if (text_equal(version, loaded_version))
		return;
	autofree char *error = load();
	if (error)
		log_warn("%s; the last good settings stay in force", error);
	else if (on_change)
		timer_start(&on_change_timer, 0, on_change, NULL);
}

static void home_changed(void *context, const char *name, bool finished)
{
	if (finished && (!name || text_equal(name, SETTINGS_FILE)))
		settings_refresh();
}

void settings_follow(callback *changed)
{
	on_change = changed;
	watch_directory(home_directory(), home_changed, NULL);
	settings_refresh();
}

static const cJSON *look_up(const char *template, va_list values)
{
	autofree char *key = vformat(template, values);
	return json_get(current, key);
}

const cJSON *setting(const char *key, ...)
{
	va_list values;
	va_start(values, key);
	const cJSON *value = look_up(key, values);
	va_end(values);
	return value;
}

const char *setting_text(const char *key, ...)
{
	va_list values;
	va_start(values, key);
	const cJSON *value = look_up(key, values);
	va_end(values);
	return cJSON_GetStringValue(value);
}

long long setting_count(const char *key, ...)
{
	va_list values;
	va_start(values, key);
	const cJSON *value = look_up(key, values);
	va_end(values);
	return value ? value->valueint : 0;
}

const char *settings_variable(const char *key)
{
	const struct setting *row = schema_find(key);
	return row ? row->variable : NULL;
}

bool settings_file_lacks(const char *key)
{
	autofree char *error = NULL;
	autojson cJSON *saved = document_read(path, &error);
	return saved && !json_get(saved, key);
}

struct strings settings_secret_variables(void)
{
	struct strings names = {0};
	for (const struct setting *row = schema_first(); row; row = row->next)
		if (row->type == SETTING_SECRET && row->variable)
			strings_add(&names, row->variable);
	return names;
}

char *settings_inject_directory(void)
{
	const char *chosen = setting_text("inject_dir");
	return chosen && *chosen == '/' ? xstrdup(chosen) : home_path("%s", chosen ? chosen : "inject");
}
