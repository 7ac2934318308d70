/* Converts a setting, as someone typed it, to its normal form, or says what is wrong with it. */
#include "store/settings/schema.h"

#include "base/process/zone.h"
#include "base/text/text.h"
#include "store/settings/manifest.h"

#define MAX_COUNT 1000000000

static cJSON *refuse(char **error, char *reason)
{
	*error = reason;
	return NULL;
}

static cJSON *coerce_choice(const char *choices, char *word, char **error)
{
	if (text_in(text_lower(word), choices))
		return cJSON_CreateString(word);
	return refuse(error, format("\"%s\" is not one of: %s", word, choices));
}

static cJSON *coerce_provider(const char *word, char **error)
{
	autofree char *provider = schema_provider(word, strlen(word)), *providers = schema_providers();
	return coerce_choice(providers, provider, error);
}

static cJSON *coerce_url(char *url, char **error)
{
	while (text_ends(url, "/"))
		url[strlen(url) - 1] = '\0';
	if ((strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0) ||
	    strpbrk(url, TEXT_SPACE))
		return refuse(error, xstrdup("must be an http:// or https:// address"));
	return cJSON_CreateString(url);
}

static cJSON *coerce_scalar(const struct setting *row, char *text, char **error)
{
	char *end;
	switch (row->type) {
	case SETTING_COUNT: {
		long long count = strtoll(text, &end, 10);
		if (*end || count < 0 || count > MAX_COUNT)
			return refuse(
			    error, format("must be a whole number from 0 to %d, not \"%s\"", MAX_COUNT, text));
		return cJSON_CreateNumber((double)count);
	}
	case SETTING_CHOICE:
		return coerce_choice(row->choices, text, error);
	case SETTING_CHANNELS:
		return coerce_choice(manifest_names(CHANNEL_MANIFESTS), text, error);
	case SETTING_PROVIDER:
		return coerce_provider(text, error);
	case SETTING_URL:
		return coerce_url(text, error);
	case SETTING_SECRET: /* it goes into a URL or a header */
		if (strpbrk(text, TEXT_SPACE "/?#\"'"))
			return refuse(error,
			              xstrdup("holds a space, a quote or one of /?#, which no token has"));
		return cJSON_CreateString(text);
	case SETTING_ZONE: {
		autofree char *zone = zone_find(text);
		if (!zone)
			return refuse(error, format("\"%s\" is not a time zone such as Europe/Paris", text));
		return cJSON_CreateString(zone);
	}
	default:
		return cJSON_CreateString(text);
	}
}

static cJSON *coerce_list(const struct setting *row, const cJSON *value, char **error)
{
	autostrings struct strings items = {0};
	autofree char *single = json_id(value);
	if (single && row->type == SETTING_IDS && strpbrk(single, "+(")) /* as in +1 555 0100 */
		strings_split(&items, single, ",\n");
	else if (single)
		strings_split(&items, single, row->type == SETTING_WORDS ? TEXT_SPACE : "," TEXT_SPACE);
	else if (!cJSON_IsArray(value))
		return refuse(error, xstrdup("must be a list, such as [\"a\", \"b\"]"));
	json_each (item, value) {
		char *text = json_id(item);
		if (!text)
			return refuse(error, xstrdup("must list only strings or whole numbers"));
		strings_take(&items, text);
	}

	autojson cJSON *list = cJSON_CreateArray();
	for (size_t i = 0; i < items.count && !*error; i++)
		if (row->type == SETTING_WORDS || *text_trim(items.items[i]))
			cJSON_AddItemToArray(list, coerce_scalar(row, items.items[i], error));
	return *error ? NULL : json_copy(list);
}

static cJSON *coerce_map(const cJSON *value, char **error)
{
	if (!cJSON_IsObject(value))
		return refuse(error, xstrdup("must be an object, such as {\"NAME\": \"value\"}"));
	autojson cJSON *map = cJSON_CreateObject();
	json_each (member, value) {
		autofree char *text = json_id(member);
		if (!text || !text_is_name(member->string))
			return refuse(error,
			              format("\"%s\" must be a plain name with a string", member->string));
		json_set_string(map, member->string, text);
	}
	return json_copy(map);
}

cJSON *schema_coerce(const struct setting *row, const cJSON *value, char **error)
{
	if (row->type == SETTING_MAP)
		return coerce_map(value, error);
	if (row->type == SETTING_IDS || row->type == SETTING_CHANNELS || row->type == SETTING_WORDS)
		return coerce_list(row, value, error);
	autofree char *text = json_id(value);
	if (row->type == SETTING_COUNT && !text)
		return refuse(error, xstrdup("must be a whole number"));
	if (row->type != SETTING_COUNT && !cJSON_IsString(value))
		return refuse(error, xstrdup("must be a string"));
	return coerce_scalar(row, text_trim(text), error);
}
