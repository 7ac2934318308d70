#include "check.h"

#include "access/identity.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/zone.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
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
	if (steps.count != 3 || row->type == SETTING_SECRET)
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
			return format("\"%.*s\" is not %s", EXCERPT(text), rest);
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

static char *check_fallback(const char *text)
{
	autofree char *provider = text_lower(xstrndup(text, strcspn(text, ":")));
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
	return text_starts(row->key, "channels.") ? check_form(row, text) : NULL;
}

/* `value` is in normal form. */
static char *check_value(const struct setting *row, const cJSON *value)
{
	autofree char *text = json_id(value);
	autofree char *cause = text && *text ? check_text(row, text) : NULL;
	char *mistake = cause ? format("%s: %s", row->key, cause) : NULL;
	for (const cJSON *item = json_first(value); item && !mistake; item = item->next)
		mistake = check_value(row, item);
	return mistake;
}

char *check_typed(const char *key, const cJSON *value)
{
	const struct setting *row = schema_find(key);
	if (row) {
		autofree char *error = NULL; /* settings_edit reports a wrong type */
		bool unsets = !value || (cJSON_IsString(value) && text_blank(value->valuestring));
		autojson cJSON *normal = unsets ? NULL : schema_coerce(row, value, &error);
		return check_value(row, normal);
	}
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
		print_mistake(check_value(row, setting("%s", row->key)));
	print_mistake(zone_variable_error());
	autostrings struct strings names = {0};
	task_names(&names);
	for (size_t i = 0; i < names.count; i++) {
		autotask struct task task = {0};
		autofree char *error = task_read(&task, names.items[i]);
		print_mistake(error ? format("tasks/%s.json: %s", names.items[i], error) : NULL);
	}
	return fflush(stdout) ? EX_IOERR : EX_OK;
}
