#include "store/settings/manifest.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"

static const char *const folders[] = {"channels", "drivers"};

static cJSON *parse(char *text)
{
	cJSON *manifest = cJSON_CreateObject();
	for (char *line; (line = strsep(&text, "\n"));) {
		char *value = text_trim(line), *key = strsep(&value, " \t");
		if (!*key || *key == '#')
			continue;
		if (!json_get(manifest, key))
			cJSON_AddArrayToObject(manifest, key);
		cJSON_AddItemToArray(json_get(manifest, key),
		                     cJSON_CreateString(value ? text_trim(value) : ""));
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
static cJSON *read_folder(const char *folder)
{
	cJSON *all = cJSON_CreateObject();
	autofree char *directory = program_path("libexec/claw/%s", folder);
	autostrings struct strings names = {0};
	if (!directory_list(directory, &names))
		die(EX_TEMPFAIL, "cannot read %s: %s", directory, strerror(errno));
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s/manifest", directory, names.items[i]);
		autofree char *text = file_text(path);
		if (text)
			insert_in_order(all, names.items[i], parse(text));
		else if (errno != ENOENT && errno != ENOTDIR)
			die(EX_TEMPFAIL, "cannot read %s: %s", path, strerror(errno));
	}
	return all;
}

const cJSON *manifests(enum manifest_kind kind)
{
	static cJSON *all[COUNT(folders)];
	if (!all[kind])
		all[kind] = read_folder(folders[kind]);
	return all[kind];
}

const char *manifest_names(enum manifest_kind kind)
{
	static struct buf names[COUNT(folders)];
	if (!names[kind].length)
		json_each (manifest, manifests(kind))
			buf_printf(&names[kind], "%s%s", manifest->string, manifest->next ? " " : "");
	return buf_text(&names[kind]);
}

const cJSON *manifest_find(enum manifest_kind kind, const char *name)
{
	return cJSON_GetObjectItemCaseSensitive(manifests(kind), name);
}

const char *manifest_value(const cJSON *manifest, const char *key)
{
	return cJSON_GetStringValue(json_first(json_get(manifest, key)));
}
