/* The settings, for shell scripts. */
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "check.h"
#include "store/settings/edit.h"
#include "store/settings/environment.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "task_models.h"

#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "usage: settings get KEY...         a line each: text, a list with spaces, or JSON\n"
    "       settings set KEY [VALUE]    text or JSON; from stdin if it is not given\n"
    "       settings unset KEY\n"
    "       settings add KEY ITEM\n"
    "       settings check              print each saved value that would be misread\n"
    "       settings list channels|drivers\n";

static void print_value(const cJSON *value)
{
	autofree char *text = json_id(value);
	if (cJSON_IsObject(value))
		text = json_print(value);
	fputs(text ? text : "", stdout);
	json_each (item, cJSON_IsArray(value) ? value : NULL)
		printf("%s%s", item->valuestring, item->next ? " " : "");
	putchar('\n');
}

/* Caller frees. */
static char *known_key(const char *typed, int status_if_unknown)
{
	char *error = NULL, *key = settings_key(typed, &error);
	if (!key)
		die(status_if_unknown, "%s", error);
	return key;
}

static int get(char **keys)
{
	settings_open(NULL);
	for (; *keys; keys++) {
		autofree char *key = known_key(*keys, EX_USAGE);
		print_value(setting("%s", key));
	}
	return program_flush();
}

/* A token comes on stdin, as an argument would show in ps. Caller frees. */
static cJSON *value_from(const char *key, const char *argument)
{
	autobuf struct buf input = {0};
	if (argument)
		buf_puts(&input, argument);
	else if (!fd_read(STDIN_FILENO, &input, 1 << 20))
		die(EX_IOERR, "cannot read the value: %s", strerror(errno));
	autofree char *text = text_trim(text_from_bytes(buf_text(&input), input.length));
	const struct setting *row = schema_find(key);
	bool takes_json = row ? row->type == SETTING_MAP || row->type == SETTING_IDS ||
	                            row->type == SETTING_WORDS || row->type == SETTING_CHANNELS
	                      : schema_is_group(key);
	if (!takes_json || (*text != '[' && *text != '{'))
		return cJSON_CreateString(text);
	autofree char *error = NULL;
	cJSON *value = json_parse_written(text, strlen(text), &error);
	if (!value)
		die(EX_CONFIG, "%s: %s", key, error);
	return value;
}

/* A kept variable would go on overriding the value that was just typed. */
static void forget_variables(const char *key)
{
	autofree char *group = format("%s.", key);
	for (const struct setting *row = schema_first(); row; row = row->next)
		if (row->variable && (text_equal(row->key, key) || text_starts(row->key, group)) &&
		    !environment_keep(row->variable, NULL))
			die(EX_IOERR, "cannot forget %s: %s", row->variable, strerror(errno));
}

static int list_manifests(const char *kind)
{
	bool drivers = text_equal(kind, "drivers");
	if (drivers) /* the user may have their own */
		home_open(NULL);
	puts(manifest_names(drivers ? DRIVER_MANIFESTS : CHANNEL_MANIFESTS));
	return program_flush();
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	const char *verb = argv[optind];
	if (text_equal(verb, "check"))
		return check_saved();
	if (argc - optind < 2 || !text_in(verb, "get set unset add list"))
		program_misuse("give a verb and a key");
	if (text_equal(verb, "get"))
		return get(argv + optind + 1);
	if (text_equal(verb, "list"))
		return list_manifests(argv[optind + 1]);

	home_open(NULL);
	schema_refresh();
	autofree char *key = known_key(argv[optind + 1], EX_CONFIG);
	autojson cJSON *value = text_equal(verb, "unset") ? NULL : value_from(key, argv[optind + 2]);
	enum settings_edit edit = text_equal(verb, "add") ? SETTINGS_ADD : SETTINGS_SET;
	if (text_equal(key, "models.provider"))
		task_models_pin();
	autofree char *error = check_typed(key, value);
	if (error || (error = settings_edit(edit, key, value)))
		die(EX_CONFIG, "%s", error);
	if (edit == SETTINGS_SET)
		forget_variables(key);
	return EX_OK;
}
