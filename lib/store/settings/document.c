#include "store/settings/document.h"

#include "base/file/file.h"
#include "base/text/text.h"

#include <errno.h>

#define FILE_LIMIT ((size_t)1 << 20)

/* Every key that the schema allows, with its row's number. */
static cJSON *known_keys(void)
{
	cJSON *known = cJSON_CreateObject();
	for (int row = 0; schema[row].key; row++) {
		autostrings struct strings keys = {0};
		schema_keys(&schema[row], &keys);
		for (size_t i = 0; i < keys.count; i++)
			cJSON_AddNumberToObject(known, keys.items[i], row);
	}
	return known;
}

static const struct setting *row_in(const cJSON *known, const char *key)
{
	const cJSON *row = cJSON_GetObjectItemCaseSensitive(known, key);
	return row ? &schema[row->valueint] : NULL;
}

static bool is_group_in(const cJSON *known, const char *key)
{
	json_each (row, known)
		if (text_starts(row->string, key) && row->string[strlen(key)] == '.')
			return true;
	return false;
}

const struct setting *document_row(const char *key)
{
	autojson cJSON *known = known_keys();
	return row_in(known, key);
}

bool document_is_group(const char *key)
{
	autojson cJSON *known = known_keys();
	return is_group_in(known, key);
}

static char *unknown_key(const cJSON *known, const char *key)
{
	autofree char *nearest = NULL;
	size_t least = 4;
	json_each (row, known) {
		for (const char *end = row->string; *end;) {
			end += 1 + strcspn(end + 1, ".");
			autofree char *candidate = xstrndup(row->string, (size_t)(end - row->string));
			size_t distance = strlen(key) < 100 ? text_distance(key, candidate) : least;
			if (distance < least) {
				least = distance;
				replace(&nearest, format("; did you mean %s?", candidate));
			}
		}
	}
	return format("%s: no such setting%s", key, nearest ? nearest : "");
}

void document_put(cJSON *document, const char *key, cJSON *value)
{
	size_t length = strcspn(key, ".");
	autofree char *first = xstrndup(key, length);
	if (!key[length]) {
		json_set(document, first, value);
		return;
	}
	if (!cJSON_IsObject(json_get(document, first)))
		json_set(document, first, cJSON_CreateObject());
	document_put(json_get(document, first), key + length + 1, value);
}

static void put_checked(cJSON *document, const struct setting *row, const char *key,
                        const cJSON *value, const char *source, char **error)
{
	if (cJSON_IsNull(value) || (cJSON_IsString(value) && text_blank(value->valuestring)))
		return;
	autofree char *reason = NULL;
	cJSON *normal = schema_coerce(row, value, &reason);
	if (normal)
		document_put(document, key, normal);
	else
		*error = format("%s: %s", source, reason);
}

static void check_group(cJSON *document, const cJSON *known, const cJSON *group, const char *prefix,
                        char **error)
{
	for (const cJSON *member = group->child; member && !*error; member = member->next) {
		autofree char *key = text_lower(format("%s%s", prefix, member->string));
		autofree char *deeper = format("%s.", key);
		const struct setting *row = row_in(known, key);
		if (row && json_get(document, key))
			*error = format("%s: is given twice", key);
		else if (row)
			put_checked(document, row, key, member, key, error);
		else if (!is_group_in(known, key))
			*error = unknown_key(known, key);
		else if (cJSON_IsObject(member))
			check_group(document, known, member, deeper, error);
		else if (!cJSON_IsNull(member))
			*error = format("%s: must be an object, in { }", key);
	}
}

cJSON *document_check(const cJSON *given, char **error)
{
	autojson cJSON *known = known_keys();
	autojson cJSON *document = cJSON_CreateObject();
	if (cJSON_IsObject(given))
		check_group(document, known, given, "", error);
	else
		*error = xstrdup("must be one object, in { }");
	return *error ? NULL : json_copy(document);
}

cJSON *document_parse(const char *text, size_t length, char **error)
{
	autofree char *visible = text_from_bytes(text, length);
	if (text_blank(visible))
		return cJSON_CreateObject();
	int line;
	autojson cJSON *given = json_parse(text, length, &line);
	if (given)
		return document_check(given, error);
	*error = memchr(text, '\0', length) ? xstrdup("is not UTF-8; save it as UTF-8")
	                                    : format("line %d: is not valid JSON", line);
	return NULL;
}

cJSON *document_read(const char *path, char **error)
{
	autobuf struct buf content = {0};
	cJSON *document = NULL;
	if (file_read(path, &content, FILE_LIMIT) || errno == ENOENT)
		document = document_parse(buf_text(&content), content.length, error);
	else
		*error = xstrdup(strerror(errno));
	if (!document)
		replace(error, format("%s: %s", path, *error));
	return document;
}

static void apply_variables(cJSON *document, const cJSON *known, char **error)
{
	for (const struct override *row = overrides; row->variable && !*error; row++) {
		autojson cJSON *value = json_make("%s", getenv(row->variable));
		if (!value || text_blank(value->valuestring))
			continue;
		put_checked(document, row_in(known, row->key), row->key, value, row->variable, error);
		if (row->divisor) {
			long long scaled = (json_integer(document, row->key) + row->divisor - 1) / row->divisor;
			document_put(document, row->key, json_make("%lld", scaled));
		}
	}
}

static void enable_configured_channels(cJSON *document)
{
	cJSON *enabled = cJSON_CreateArray();
	json_each (channel, json_get(document, "channels"))
		if (json_get(channel, "bot_token") || json_get(channel, "bridge_url"))
			cJSON_AddItemToArray(enabled, cJSON_CreateString(channel->string));
	document_put(document, "channels.enabled", enabled);
}

bool document_complete(cJSON *document, char **error)
{
	autojson cJSON *known = known_keys();
	apply_variables(document, known, error);
	json_each (entry, known) {
		const struct setting *row = &schema[entry->valueint];
		const cJSON *value = json_get(document, entry->string);
		if (!value && row->fallback && !*error) {
			autojson cJSON *fallback = cJSON_CreateString(row->fallback);
			document_put(document, entry->string, schema_coerce(row, fallback, error));
		} else if (value && row->type == SETTING_PATH) {
			autofree char *path = path_expand(value->valuestring);
			document_put(document, entry->string, cJSON_CreateString(path));
		}
	}
	if (!json_get(document, "channels.enabled"))
		enable_configured_channels(document);
	return !*error;
}
