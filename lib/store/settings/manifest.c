#include "store/settings/manifest.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "store/settings/driver_keys.h"
#include "store/settings/home.h"

#define KEY_BYTES "abcdefghijklmnopqrstuvwxyz_" TEXT_DIGITS

static const char *const folders[] = {"channels", "drivers"};
static cJSON *by_kind[COUNT(folders)];

static cJSON *parse(const char *path, char *text)
{
	int number = 0;
	cJSON *manifest = cJSON_CreateObject();
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	for (char *line; (line = strsep(&text, "\n"));) {
		number++;
		if (strstr(line, UTF8_REPLACEMENT))
			die(EX_CONFIG, "%s: line %d: " NOT_UTF8, path, number);
		if (strchr(text_trim(line), '\r')) /* lib/sh/manifest.sh would see one long line */
			die(EX_CONFIG, "%s: line %d: ends in CR; save it with Unix line ends", path, number);
		char *value = line, *key = strsep(&value, " ");
		if (!*key || *key == '#')
			continue;
		if (key[strspn(key, KEY_BYTES)] || (value && *text_trim(value) == '='))
			die(EX_CONFIG, "%s: line %d: write a key in lower case, a space and a value", path,
			    number);
		json_append(manifest, key, cJSON_CreateString(value ? value : ""));
	}
	return manifest;
}

static unsigned long order_of(const cJSON *manifest)
{
	const char *order = manifest_value(manifest, "order");
	return order ? strtoul(order, NULL, 10) : -1UL;
}

/* Not cJSON_InsertItemInArray, which some releases refuse in the middle of a list. */
static void insert_in_order(cJSON *all, const char *name, cJSON *manifest)
{
	cJSON_AddItemToObject(all, name, manifest);
	for (cJSON *other = all->child, *next; other != manifest; other = next) {
		next = other->next;
		if (order_of(other) > order_of(manifest))
			cJSON_AddItemToArray(all, cJSON_DetachItemViaPointer(all, other));
	}
}

/* A failure is fatal: a channel whose manifest was skipped would not be checked for access. */
static void read_directory(cJSON *all, const char *directory, bool is_users)
{
	autostrings struct strings names = {0};
	if (!directory_list(directory, &names))
		die(EX_TEMPFAIL, "cannot read %s: %s", directory, strerror(errno));
	for (size_t i = 0; i < names.count; i++) {
		if (json_member(all, names.items[i]))
			continue;
		autofree char *path = format("%s/%s/manifest", directory, names.items[i]);
		autofree char *text = file_text(path);
		if (text)
			insert_in_order(all, names.items[i], parse(path, text));
		else if (errno != ENOENT && errno != ENOTDIR)
			die(EX_TEMPFAIL, "cannot read %s: %s", path, strerror(errno));
		if (text && is_users)
			driver_keys_check(path, json_member(all, names.items[i]));
	}
}

void manifests_read_new(enum manifest_kind kind)
{
	autofree char *shipped = program_path("libexec/claw/%s", folders[kind]);
	autofree char *own = kind == DRIVER_MANIFESTS && home_directory() ? home_path("drivers") : NULL;
	if (!by_kind[kind])
		by_kind[kind] = cJSON_CreateObject();
	if (own && path_is_directory(own))
		read_directory(by_kind[kind], own, true);
	read_directory(by_kind[kind], shipped, false);
}

const cJSON *manifests(enum manifest_kind kind)
{
	if (!by_kind[kind])
		manifests_read_new(kind);
	return by_kind[kind];
}

const char *manifest_names(enum manifest_kind kind)
{
	static struct buf names[COUNT(folders)];
	names[kind].length = 0;
	json_each (manifest, manifests(kind))
		buf_printf(&names[kind], "%s%s", manifest->string, manifest->next ? " " : "");
	return buf_text(&names[kind]);
}

const cJSON *manifest_find(enum manifest_kind kind, const char *name)
{
	return json_member(manifests(kind), name);
}

const char *manifest_value(const cJSON *manifest, const char *key)
{
	return cJSON_GetStringValue(json_first(json_get(manifest, key)));
}

bool manifest_matches(const cJSON *manifest, const char *key, const char *text)
{
	json_each (patterns, json_get(manifest, key))
		if (text_matches(text, patterns->valuestring))
			return true;
	return false;
}

void manifest_words(const cJSON *manifest, const char *key, struct strings *words)
{
	autostrings struct strings found = {0};
	json_each (value, json_get(manifest, key))
		strings_split(&found, value->valuestring, " ");
	for (size_t i = 0; i < found.count; i++)
		strings_add_once(words, found.items[i]);
}

void manifests_words(enum manifest_kind kind, const char *key, struct strings *words)
{
	json_each (manifest, manifests(kind))
		manifest_words(manifest, key, words);
}
