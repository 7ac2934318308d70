/* Every setting: those below, and those that the manifests declare. See claw-settings(5). */
#include "store/settings/schema.h"

#include "base/file/directory.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"

static const struct setting general[] = {
    {"channels.enabled", .type = SETTING_CHANNELS},
    {"models.provider", SETTING_PROVIDER, .default_value = "anthropic"},
    {"models.env", .type = SETTING_MAP},
    {"models.guest_env", .type = SETTING_MAP},
    {"models.connectors", SETTING_CHOICE, "off", .choices = "off on"},
    {"models.turn_timeout", SETTING_COUNT, "14400", .variable = "CONTAINER_TIMEOUT", 1000},
    {"models.idle_timeout", SETTING_COUNT, .default_value = "900"},
    {"models.idle_agents", SETTING_COUNT, .default_value = "4"},
    {"models.start_timeout", SETTING_COUNT, .default_value = "60"},
    {"models.retry_timeout", SETTING_COUNT, .default_value = "45"},
    {"models.silence_timeout", SETTING_COUNT, .default_value = "600"},
    {"models.parallel", SETTING_COUNT, .default_value = "4"},
    {"models.fallback", SETTING_IDS, .default_value = ""},
    {"sandbox.runtime", SETTING_CHOICE, "auto",
     .choices = "auto bwrap srt podman docker container none"},
    {"sandbox.image", SETTING_TEXT, "claw-agent", .variable = "CONTAINER_IMAGE"},
    {"sandbox.network", SETTING_CHOICE, "public", .choices = "public allowlist host"},
    {"sandbox.guest_memory", SETTING_COUNT, .default_value = "2048"},
    {"sandbox.guest_processes", SETTING_COUNT, .default_value = "1024"},
    {"approvals", SETTING_CHOICE, "auto", .choices = "auto ask never"},
    {"approval_timeout", SETTING_COUNT, .default_value = "600"},
    {"monitoring.heartbeat_interval", SETTING_COUNT, .default_value = "3600"},
    {"monitoring.active_hours", .type = SETTING_TEXT},
    {"monitoring.daily_turns", SETTING_COUNT, .default_value = "200"},
    {"timezone", .type = SETTING_ZONE},
    {"assistant_name", SETTING_TEXT, "Andy", .variable = "ASSISTANT_NAME"},
    {"transcribe", .type = SETTING_TEXT},
    {"transcribe_timeout", SETTING_COUNT, .default_value = "300"},
    {"inject_dir", SETTING_PATH, .variable = "INJECT_DIR"},
    {"projects_dir", .type = SETTING_PATH},
    {"upload_dir", SETTING_PATH, .variable = "UPLOAD_DIR"},
    {"log_level", SETTING_CHOICE, "info", "debug info warn error", .variable = "LOG_LEVEL"},
    {0},
};

/* Under channels.NAME. */
static const struct setting of_each_channel[] = {
    {"owners", SETTING_IDS, .default_value = ""},
    {"allow", SETTING_IDS, .default_value = ""},
    {"groups", SETTING_IDS, .default_value = ""},
    {"open_groups", SETTING_IDS, .default_value = ""},
    {"dm_policy", SETTING_CHOICE, "pairing", .choices = "pairing allowlist open disabled"},
    {"group_policy", SETTING_CHOICE, "allowlist", .choices = "allowlist open disabled"},
    {0},
};

/* Under models.NAME. */
static const struct setting of_each_driver[] = {
    {"model", .type = SETTING_TEXT},
    {"effort", .type = SETTING_TEXT},
    {"presets", .type = SETTING_MAP},
    {"path", .type = SETTING_PATH},
    {"args", SETTING_WORDS, .default_value = ""},
    {0},
};

/* The types that a manifest may name, in the order of enum setting_type. */
static const char *const type_names[] = {"text",  "path", "url",   "secret",
                                         "count", "ids",  "words", "map"};

static struct setting *first, **last = &first;

static void add_row(const char *prefix, struct setting row)
{
	row.key = format("%s%s", prefix, row.key);
	*last = memcpy(xmalloc(sizeof row), &row, sizeof row);
	last = &(*last)->next;
}

static void add_rows(const char *prefix, const struct setting *rows)
{
	while (rows->key)
		add_row(prefix, *rows++);
}

struct setting *schema_find(const char *key)
{
	struct setting *row = first;
	while (row && strcmp(row->key, key) != 0)
		row = row->next;
	return row;
}

/* A manifest's line `setting KEY TYPE [DEFAULT]`. */
static void declare_setting(const char *prefix, const char *line)
{
	autostrings struct strings words = {0};
	strings_split(&words, line, TEXT_SPACE);
	size_t type = 0;
	while (words.count > 1 && type < COUNT(type_names) &&
	       !text_equal(words.items[1], type_names[type]))
		type++;
	if (words.count < 2 || words.count > 3 || type == COUNT(type_names))
		die(EX_CONFIG, "a manifest's setting %s%s is not KEY TYPE [DEFAULT]", prefix, line);
	add_row(prefix,
	        (struct setting){words.items[0], type, .default_value = xstrdup(words.items[2])});
}

/* A manifest's line `override KEY VARIABLE`. */
static void declare_override(const char *prefix, const char *line)
{
	size_t length = strcspn(line, TEXT_SPACE);
	autofree char *key = format("%s%.*s", prefix, (int)length, line);
	struct setting *row = schema_find(key);
	if (!row || !line[length])
		die(EX_CONFIG, "a manifest's override %s%s is not SETTING VARIABLE", prefix, line);
	row->variable = line + length + strspn(line + length, TEXT_SPACE);
}

/* The rows below channels.NAME or models.NAME, unless there are some. `manifest` may be NULL. */
static void add_group(const char *parent, const char *name, const struct setting *shared,
                      const cJSON *manifest)
{
	autofree char *group = format("%s.%s", parent, name), *prefix = format("%s.", group);
	if (schema_is_group(group))
		return;
	add_rows(prefix, shared);
	json_each (line, json_get(manifest, "setting"))
		declare_setting(prefix, line->valuestring);
	json_each (line, json_get(manifest, "override"))
		declare_override(prefix, line->valuestring);
}

void schema_refresh(void)
{
	bool first_time = !first;
	manifests_read_new(DRIVER_MANIFESTS);
	json_each (manifest, manifests(CHANNEL_MANIFESTS))
		add_group("channels", manifest->string, of_each_channel, manifest);
	autofree char *providers = schema_providers();
	for (char *rest = providers, *name; (name = strsep(&rest, " "));)
		add_group("models", name, of_each_driver, manifest_find(DRIVER_MANIFESTS, name));
	if (first_time)
		add_rows("", general);
}

const struct setting *schema_first(void)
{
	return first;
}

bool schema_is_group(const char *key)
{
	for (const struct setting *row = first; row; row = row->next)
		if (text_starts(row->key, key) && row->key[strlen(key)] == '.')
			return true;
	return false;
}

char *schema_providers(void)
{
	autostrings struct strings own = {0};
	autofree char *directory = home_path("drivers");
	directory_list(directory, &own);
	autobuf struct buf names = {0};
	buf_puts(&names, manifest_names(DRIVER_MANIFESTS));
	for (size_t i = 0; i < own.count; i++)
		if (!manifest_find(DRIVER_MANIFESTS, own.items[i]))
			buf_printf(&names, " %s", own.items[i]);
	return buf_take(&names);
}

/* People know an agent by the name of its program, so that stands for its provider too. */
char *schema_provider(const char *typed, size_t length)
{
	autofree char *name = text_lower(xstrndup(typed, length)), *providers = schema_providers();
	if (!text_in(name, providers))
		json_each (manifest, manifests(DRIVER_MANIFESTS))
			if (text_equal(name, manifest_value(manifest, "program")))
				return xstrdup(manifest->string);
	return xstrdup(name);
}
