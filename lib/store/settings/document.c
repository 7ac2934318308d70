#include "store/settings/document.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/settings/manifest.h"

#include <errno.h>

#define MAX_FILE_BYTES ((size_t)1 << 20)

char *document_unknown_key(const char *key)
{
	autofree char *nearest = NULL;
	size_t least = 4; /* edits; a key that is further off is not suggested */
	for (const struct setting *row = schema_first(); row; row = row->next) {
		for (const char *end = row->key; *end;) {
			end += 1 + strcspn(end + 1, ".");
			autofree char *candidate = xstrndup(row->key, (size_t)(end - row->key));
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

static void put_checked(cJSON *document, const struct setting *row, const cJSON *value,
                        const char *source, char **error)
{
	if (cJSON_IsNull(value) || (cJSON_IsString(value) && text_blank(value->valuestring)))
		return;
	autofree char *reason = NULL;
	cJSON *normal = schema_coerce(row, value, &reason);
	if (normal)
		document_put(document, row->key, normal);
	else
		*error = format("%s: %s", source, reason);
}

static void check_group(cJSON *document, const cJSON *group, const char *prefix, char **error)
{
	for (const cJSON *member = group->child; member && !*error; member = member->next) {
		autofree char *key = text_lower(format("%s%s", prefix, member->string));
		autofree char *member_prefix = format("%s.", key);
		const struct setting *row = schema_find(key);
		if (row && json_get(document, key))
			*error = format("%s: is given twice", key);
		else if (row)
			put_checked(document, row, member, key, error);
		else if (!schema_is_group(key))
			*error = document_unknown_key(key);
		else if (cJSON_IsObject(member))
			check_group(document, member, member_prefix, error);
		else if (!cJSON_IsNull(member))
			*error = format("%s: must be an object, in { }", key);
	}
}

cJSON *document_check(const cJSON *given, char **error)
{
	autojson cJSON *document = cJSON_CreateObject();
	if (cJSON_IsObject(given))
		check_group(document, given, "", error);
	else
		*error = xstrdup("must be one object, in { }");
	return *error ? NULL : json_copy(document);
}

cJSON *document_parse(const char *text, size_t length, char **error)
{
	autofree char *decoded = text_from_bytes(text, length);
	if (text_blank(decoded))
		return cJSON_CreateObject();
	/* A stray byte stops nothing: `claw doctor` names its setting. UTF-16 has NULs. */
	autojson cJSON *given = memchr(text, '\0', length)
	                            ? json_parse_written(text, length, error)
	                            : json_parse_written(decoded, strlen(decoded), error);
	return given ? document_check(given, error) : NULL;
}

cJSON *document_read(const char *path, char **error)
{
	autobuf struct buf content = {0};
	cJSON *document = NULL;
	schema_refresh();
	if (file_read(path, &content, MAX_FILE_BYTES) || errno == ENOENT)
		document = document_parse(buf_text(&content), content.length, error);
	else
		*error = xstrdup(strerror(errno));
	if (!document)
		replace(error, format("%s: %s", path, *error));
	return document;
}

static void apply_variable(cJSON *document, const struct setting *row, char **error)
{
	autojson cJSON *value = json_make("%s", getenv(row->variable));
	if (!value || text_blank(value->valuestring))
		return;
	put_checked(document, row, value, row->variable, error);
	if (text_equal(row->key, "log_level")) /* other programs use LOG_LEVEL, with other words */
		replace(error, NULL);
	long long divisor = row->variable_divisor;
	if (divisor) {
		long long rounded_up = (json_integer(document, row->key) + divisor - 1) / divisor;
		document_put(document, row->key, json_make("%lld", rounded_up));
	}
}

/* While channels.enabled is unset, a channel is on if its manifest's `enabled_by` is set. */
static void enable_configured_channels(cJSON *document)
{
	cJSON *enabled = cJSON_CreateArray();
	json_each (channel, json_get(document, "channels")) {
		const cJSON *manifest = manifest_find(CHANNEL_MANIFESTS, channel->string);
		const char *key = manifest_value(manifest, "enabled_by");
		if (key && json_get(channel, key))
			cJSON_AddItemToArray(enabled, cJSON_CreateString(channel->string));
	}
	document_put(document, "channels.enabled", enabled);
}

bool document_complete(cJSON *document, char **error)
{
	for (const struct setting *row = schema_first(); row && !*error; row = row->next) {
		if (row->variable)
			apply_variable(document, row, error);
		const cJSON *value = json_get(document, row->key);
		if (!value && row->default_value && !*error) {
			autojson cJSON *given = cJSON_CreateString(row->default_value);
			document_put(document, row->key, schema_coerce(row, given, error));
		} else if (value && row->type == SETTING_PATH) {
			autofree char *path = path_expand(value->valuestring);
			document_put(document, row->key, cJSON_CreateString(path));
		}
	}
	if (!json_get(document, "channels.enabled"))
		enable_configured_channels(document);
	return !*error;
}
