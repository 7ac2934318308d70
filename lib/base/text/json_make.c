#include "base/text/json.h"

#include "base/text/text.h"

struct maker {
	const char *at;
	va_list values;
};

static void skip_punctuation(struct maker *maker)
{
	maker->at += strspn(maker->at, " ,:");
}

static char *next_word(struct maker *maker)
{
	const char *word = maker->at;
	maker->at += strcspn(word, " ,:]}");
	return xstrndup(word, (size_t)(maker->at - word));
}

static cJSON *make_scalar(struct maker *maker)
{
	autofree char *word = next_word(maker);
	if (text_equal(word, "%s")) {
		const char *text = va_arg(maker->values, const char *);
		return text ? cJSON_CreateString(text) : NULL;
	}
	if (text_equal(word, "%p"))
		return va_arg(maker->values, cJSON *);
	if (text_equal(word, "%d"))
		return cJSON_CreateNumber(va_arg(maker->values, int));
	if (text_equal(word, "%lld"))
		return cJSON_CreateNumber((double)va_arg(maker->values, long long));
	if (text_equal(word, "%f"))
		return cJSON_CreateNumber(va_arg(maker->values, double));
	if (text_in(word, "true false null") || (*word >= '0' && *word <= '9'))
		return cJSON_Parse(word);
	return cJSON_CreateString(word);
}

static cJSON *make(struct maker *maker)
{
	skip_punctuation(maker);
	if (*maker->at != '{' && *maker->at != '[')
		return make_scalar(maker);
	bool keyed = *maker->at++ == '{';
	cJSON *parent = keyed ? cJSON_CreateObject() : cJSON_CreateArray();
	for (skip_punctuation(maker); !strchr("]}", *maker->at); skip_punctuation(maker)) {
		autofree char *key = keyed ? next_word(maker) : NULL;
		cJSON *value = make(maker);
		if (value && keyed)
			cJSON_AddItemToObject(parent, key, value);
		else if (value)
			cJSON_AddItemToArray(parent, value);
	}
	maker->at++;
	return parent;
}

cJSON *json_make(const char *template, ...)
{
	struct maker maker = {.at = template};
	va_start(maker.values, template);
	cJSON *value = make(&maker);
	va_end(maker.values);
	return value;
}
