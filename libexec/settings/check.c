#include "check.h"

#include "access/identity.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/zone.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "driver/provider.h"
#include "store/settings/manifest.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "task/task.h"
#include "task/when.h"

#include <regex.h>
#include <stdio.h>

static bool matches(const char *text, const char *pattern)
{
	regex_t compiled;
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB))
		die(EX_CONFIG, "a manifest's form has a broken pattern: %s", pattern);
	bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
	regfree(&compiled);
	return found;
}

/* By the platform's lines `form KEY,KEY PATTERN DESCRIPTION`. */
static char *check_form(const struct setting *row, const char *text)
{
	autostrings struct strings steps = {0};
	strings_split(&steps, row->key, ".");
	if (steps.count != 3)
		return NULL;
	const char *channel = steps.items[1], *key = steps.items[2];
	autofree char *normal = row->type == SETTING_IDS
	                            ? identity_normal(channel, text, text_ends(key, "groups"))
	                            : xstrdup(text);
	json_each (line, json_get(manifest_find(CHANNEL_MANIFESTS, channel), "form")) {
		autofree char *copy = xstrdup(line->valuestring);
		char *rest = copy, *names = strsep(&rest, " "), *pattern = strsep(&rest, " ");
		autostrings struct strings keys = {0};
		strings_split(&keys, names, ",");
		if (rest && strings_have(&keys, key) && !matches(normal, pattern))
			return row->type == SETTING_SECRET ? format("that is not %s", rest)
			                                   : format("\"%.*s\" is not %s", EXCERPT(text), rest);
	}
	return NULL;
}

/* A service starts in another directory, and no shell expands the path. */
static char *check_path(const char *key, const char *text)
{
	autofree char *path = path_expand(text);
	bool may_be_relative = text_ends(key, ".path") ? !strchr(path, '/') /* sought on PATH */
	                                               : text_equal(key, "inject_dir");
	if (*path != '/' && (!may_be_relative || *path == '$' || *path == '~'))
		return format("\"%.*s\" must start with / or ~/", EXCERPT(text));
	if (text_equal(key, "projects_dir") && !path_is_directory(path))
		return format("%s is not a directory", path);
	return NULL;
}

/* An agent ignores an effort that it does not know. Any other word may be a new one. */
static char *check_effort(const char *text)
{
	static const char *const efforts[] = {"low", "medium", "high", "xhigh", "minimal"};
	autofree char *lower = text_lower(xstrdup(text));
	const char *nearest = efforts[0];
	for (size_t i = 1; i < COUNT(efforts); i++)
		if (text_distance(lower, efforts[i]) < text_distance(lower, nearest))
			nearest = efforts[i];
	if (text_equal(text, nearest) || text_distance(lower, nearest) > 2)
		return NULL;
	return format("\"%s\" is not an effort; did you mean %s?", text, nearest);
}

static char *check_preset(const char *text)
{
	autostrings struct strings words = {0}; /* MODEL [EFFORT] */
	strings_split(&words, text, TEXT_SPACE);
	return words.count > 1 ? check_effort(words.items[1]) : NULL;
}

static char *check_fallback(const char *text)
{
	autofree char *provider = schema_provider(text, strcspn(text, ":"));
	autofree char *known = schema_providers();
	if (text_in(provider, known))
		return NULL;
	return format("\"%.*s\" is not PROVIDER or PROVIDER:MODEL; the providers are %s", EXCERPT(text),
	              known);
}

static char *check_text(const struct setting *row, const char *text)
{
	if (strstr(text, UTF8_REPLACEMENT))
		return xstrdup("has bytes that are not UTF-8; type it again");
	if (row->type == SETTING_PATH)
		return check_path(row->key, text);
	if (row->type == SETTING_WORDS && matches(text, "^(\"[^\"]*|'[^']*)$"))
		return xstrdup(
		    "quotes do not join words here; give a JSON list, such as [\"-a\", \"b c\"]");
	if (text_equal(row->key, "models.fallback"))
		return check_fallback(text);
	if (text_equal(row->key, "monitoring.active_hours"))
		return when_hours(text, &(time_t){0}, &(time_t){0});
	if (text_starts(row->key, "models.") && text_ends(row->key, ".effort"))
		return check_effort(text);
	if (text_matches(row->key, "models.*.presets"))
		return check_preset(text);
	return text_starts(row->key, "channels.") && row->type != SETTING_SECRET ? check_form(row, text)
	                                                                         : NULL;
}

static char *check_agent_program(const char *text)
{
	autofree char *name = path_expand(text), *found = program_find(name, getenv("PATH"));
	if (found)
		return NULL;
	settings_open(NULL); /* only now, as it exits if they are broken */
	found = program_find(name, owner_search_path());
	bool in_image = text_in(setting_text("sandbox.runtime"), "podman docker container");
	return found || in_image ? NULL : format("there is no program %.*s", EXCERPT(name));
}

/* Only a plain first word is checked, and by the shell, which knows its own keywords. */
static char *check_shell_line(const char *text)
{
	autofree char *word = xstrndup(text, strcspn(text, TEXT_SPACE));
	if (!matches(word, "^[A-Za-z0-9_./~][A-Za-z0-9_./+-]*$"))
		return NULL;
	autofree char *line = format("cd / && command -v %s >/dev/null", word);
	/* NOLINTNEXTLINE(cert-env33-c): the word is plain */
	return system(line) ? format("there is no program %.*s", EXCERPT(word)) : NULL;
}

/* Adds the checks that a saved value is spared, as its use reports those mistakes better. */
static char *check_new_text(const struct setting *row, const char *text)
{
	char *cause = check_text(row, text);
	if (cause)
		return cause;
	if (text_matches(row->key, "models.*.path"))
		return check_agent_program(text);
	if (text_equal(row->key, "transcribe"))
		return check_shell_line(text);
	return text_starts(row->key, "channels.") && row->type == SETTING_SECRET ? check_form(row, text)
	                                                                         : NULL;
}

/* `value` is in normal form. */
static char *check_value(const struct setting *row, const cJSON *value,
                         char *(*check)(const struct setting *, const char *))
{
	autofree char *text = json_id(value);
	autofree char *cause = text && *text ? check(row, text) : NULL;
	char *mistake = cause ? format("%s: %s", row->key, cause) : NULL;
	for (const cJSON *item = json_first(value); item && !mistake; item = item->next)
		mistake = check_value(row, item, check);
	return mistake;
}

char *check_typed(const char *key, const cJSON *value)
{
	const struct setting *row = schema_find(key);
	if (row) {
		autofree char *error = NULL; /* settings_edit reports a wrong type */
		bool unsets = !value || (cJSON_IsString(value) && text_blank(value->valuestring));
		autojson cJSON *normal = unsets ? NULL : schema_coerce(row, value, &error);
		return check_value(row, normal, check_new_text);
	}
	for (row = schema_first(); row; row = row->next) /* the key may name one entry of a map */
		if (row->type == SETTING_MAP && text_starts(key, row->key) && key[strlen(row->key)] == '.')
			return check_value(row, value, check_new_text);
	char *mistake = NULL;
	for (const cJSON *item = json_first(value); item && item->string && !mistake;
	     item = item->next) {
		autofree char *inner = text_lower(format("%s.%s", key, item->string));
		mistake = check_typed(inner, item);
	}
	return mistake;
}

/* Frees `mistake`, which may be NULL. */
static void print_mistake(char *mistake)
{
	autofree char *line = mistake ? text_one_line(mistake) : NULL;
	if (line)
		puts(line);
	free(mistake);
}

int check_saved(void)
{
	settings_open(NULL);
	for (const struct setting *row = schema_first(); row; row = row->next)
		print_mistake(check_value(row, setting("%s", row->key), check_text));
	print_mistake(zone_variable_error());
	autostrings struct strings names = {0};
	task_names(&names);
	for (size_t i = 0; i < names.count; i++) {
		autotask struct task task = {0};
		autofree char *error = task_read(&task, names.items[i]);
		print_mistake(error ? format("tasks/%s.json: %s", names.items[i], error) : NULL);
	}
	return program_flush();
}
