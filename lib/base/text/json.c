#include "base/text/json.h"

#include "base/text/text.h"

#include <stdio.h>

#define LARGEST_EXACT 9e15

void json_free_indirect(cJSON **value)
{
	cJSON_Delete(*value);
}

cJSON *json_first(const cJSON *parent)
{
	return parent ? parent->child : NULL;
}

void json_remove(cJSON *parent, cJSON *item)
{
	cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
}

char *json_print(const cJSON *value)
{
	return cJSON_PrintUnformatted(value);
}

bool json_puts(const cJSON *value)
{
	autofree char *line = json_print(value);
	return puts(line) >= 0 && fflush(stdout) == 0;
}

cJSON *json_copy(const cJSON *value)
{
	return cJSON_Duplicate(value, true);
}

cJSON *json_get(const cJSON *object, const char *path)
{
	if (!cJSON_IsObject(object))
		return NULL;
	size_t length = strcspn(path, ".");
	json_each (member, object)
		if (strncmp(member->string, path, length) == 0 && !member->string[length])
			return path[length] ? json_get(member, path + length + 1) : member;
	return NULL;
}

cJSON *json_member(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_string(const cJSON *object, const char *path)
{
	return cJSON_GetStringValue(json_get(object, path));
}

const char *json_text(const cJSON *object, const char *path)
{
	const char *text = json_string(object, path);
	return text ? text : "";
}

double json_number(const cJSON *object, const char *path)
{
	const cJSON *value = json_get(object, path);
	return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

static long long whole(double number)
{
	return number > -LARGEST_EXACT && number < LARGEST_EXACT ? (long long)number : 0;
}

long long json_integer(const cJSON *object, const char *path)
{
	return whole(json_number(object, path));
}

bool json_true(const cJSON *object, const char *path)
{
	return cJSON_IsTrue(json_get(object, path));
}

bool json_is(const cJSON *object, const char *path, const char *text)
{
	return text && text_equal(json_string(object, path), text);
}

bool json_has(const cJSON *array, const char *text)
{
	json_each (item, array)
		if (text && text_equal(item->valuestring, text))
			return true;
	return false;
}

char *json_id(const cJSON *value)
{
	if (cJSON_IsNumber(value) && (double)whole(value->valuedouble) == value->valuedouble)
		return format("%lld", whole(value->valuedouble));
	return cJSON_IsString(value) ? xstrdup(value->valuestring) : NULL;
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
	if (!value)
		cJSON_DeleteItemFromObjectCaseSensitive(object, key);
	else if (json_member(object, key))
		cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
	else
		cJSON_AddItemToObject(object, key, value);
}

void json_append(cJSON *object, const char *key, cJSON *item)
{
	if (!cJSON_IsArray(json_get(object, key)))
		json_set(object, key, cJSON_CreateArray());
	cJSON_AddItemToArray(json_get(object, key), item);
}

/* Not cJSON_InsertItemInArray, which on Debian 12 refuses the middle of an array. */
void json_insert(cJSON *array, int index, cJSON *item)
{
	cJSON_AddItemToArray(array, item);
	for (int later = cJSON_GetArraySize(array) - 1 - index; later > 0; later--)
		cJSON_AddItemToArray(array, cJSON_DetachItemFromArray(array, index));
}

void json_set_string(cJSON *object, const char *key, const char *text)
{
	json_set(object, key, text ? cJSON_CreateString(text) : NULL);
}

void json_set_number(cJSON *object, const char *key, double number)
{
	json_set(object, key, cJSON_CreateNumber(number));
}

void json_add_number(cJSON *object, const char *key, double amount)
{
	json_set_number(object, key, json_number(object, key) + amount);
}
