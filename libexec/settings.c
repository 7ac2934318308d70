/* The settings, for shell scripts. */
#include "store/settings/settings.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/schema.h"

#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "usage: settings get KEY...         a line each: text, a list with spaces, or JSON\n"
    "       settings set KEY [VALUE]    text or JSON; from stdin if it is not given\n"
    "       settings unset KEY\n"
    "       settings add KEY ITEM\n"
    "       settings keep               save what only a variable sets\n"
    "       settings list channels|drivers\n";

static void print_value(const cJSON *value)
{
	autofree char *text = json_id(value);
	if (cJSON_IsObject(value))
		text = json_print(value);
	fputs(text ? text : "", stdout);
	for (const cJSON *item = cJSON_IsArray(value) ? json_first(value) : NULL; item;
	     item = item->next)
		printf("%s%s", item->valuestring, item->next ? " " : "");
	putchar('\n');
}

static int get(char **keys)
{
	settings_open(NULL);
	for (; *keys; keys++) {
		const cJSON *value = setting("%s", *keys);
		if (!value && !settings_know(*keys))
			die(EX_USAGE, "%s: no such setting", *keys);
		print_value(value);
	}
	return fflush(stdout) ? EX_IOERR : EX_OK;
}

/* A token comes on stdin, as an argument would show in ps. Caller frees. */
static cJSON *value_from(const char *argument)
{
	autobuf struct buf input = {0};
	if (argument)
		buf_puts(&input, argument);
	else if (!fd_read(STDIN_FILENO, &input, 1 << 20))
		die(EX_IOERR, "cannot read the value: %s", strerror(errno));
	autofree char *text = text_trim(text_from_bytes(buf_text(&input), input.length));
	cJSON *value = *text == '[' || *text == '{' ? json_parse(text, strlen(text), NULL) : NULL;
	return value ? value : cJSON_CreateString(text);
}

static int keep_variables(void)
{
	settings_open(NULL);
	for (const struct setting *row = schema_first(); row; row = row->next) {
		/* LOG_LEVEL is meant for one run. */
		if (!settings_only_by_variable(row->key) || text_equal(row->key, "log_level"))
			continue;
		autofree char *error = settings_edit(SETTINGS_SET, row->key, setting("%s", row->key));
		if (error)
			die(EX_CONFIG, "%s", error);
		printf("%s is now in the settings, as %s.\n", row->variable, row->key);
	}
	return EX_OK;
}

static int list_manifests(const char *kind)
{
	bool drivers = text_equal(kind, "drivers");
	if (drivers) /* the user may have their own */
		home_open(NULL);
	puts(manifest_names(drivers ? DRIVER_MANIFESTS : CHANNEL_MANIFESTS));
	return fflush(stdout) ? EX_IOERR : EX_OK;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	const char *verb = argv[optind];
	if (text_equal(verb, "keep"))
		return keep_variables();
	if (argc - optind < 2 || !text_in(verb, "get set unset add list"))
		program_misuse("give a verb and a key");
	if (text_equal(verb, "get"))
		return get(argv + optind + 1);
	if (text_equal(verb, "list"))
		return list_manifests(argv[optind + 1]);

	home_open(NULL);
	autojson cJSON *value = text_equal(verb, "unset") ? NULL : value_from(argv[optind + 2]);
	enum settings_edit edit = text_equal(verb, "add") ? SETTINGS_ADD : SETTINGS_SET;
	autofree char *error = settings_edit(edit, argv[optind + 1], value);
	if (error)
		die(EX_CONFIG, "%s", error);
	return EX_OK;
}
