#include "channel/content.h"

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"

#include <time.h>

bool content_is_command(const struct content *content)
{
	struct chat_command command;
	return !content->quoted && !content->has_files && !json_true(content->record, "forwarded") &&
	       chat_command_parse(buf_text(&content->words), &command);
}

const char *content_skip_mention(bool is_first, const char *after)
{
	if (is_first && !text_starts(after, "'") && !text_starts(after, "’"))
		return after + strspn(after, ",:" TEXT_SPACE);
	return text_blank(after) ? strchr(after, '\0') : NULL;
}

const char *content_cut_mention(struct buf *before, const char *after)
{
	size_t length = before->length;
	for (; length && *after == before->data[length - 1] && strchr("*_~", *after); after++)
		length--;
	const char *rest = content_skip_mention(!length, after);
	if (rest && before->data)
		before->data[before->length = length] = '\0';
	return rest;
}

/* Removes the members that a person would not see. False if nothing is left of `value`. */
static bool prune(cJSON *value, const char *hidden)
{
	json_each_removable (member, value)
		if ((member->string && text_matches(member->string, hidden)) || !prune(member, hidden))
			json_remove(value, member);
	return value->child || cJSON_IsNumber(value) || cJSON_IsTrue(value) ||
	       (cJSON_IsString(value) && *value->valuestring);
}

void content_add_details(struct content *content, const char *kind, const cJSON *value,
                         const char *hidden)
{
	if (!value || content_is_command(content))
		return;
	autojson cJSON *shown = json_copy(value);
	if (!prune(shown, hidden))
		return;
	autofree char *json = json_print(shown);
	autofree char *line = format("[%s: %s]", kind, json);
	buf_paragraph(&content->words, line);
}

void content_add_place(struct content *content, const cJSON *point, const char *name,
                       const char *address)
{
	autofree char *line = format("[Location: %.6f, %.6f%s%s%s%s]", json_number(point, "latitude"),
	                             json_number(point, "longitude"), *name ? "; " : "", name,
	                             *address ? ", " : "", address);
	buf_paragraph(&content->words, line);
}

void content_add_file(struct content *content, cJSON *handle, const char *name, long long size,
                      bool voice)
{
	json_set_string(handle, "name", name);
	json_set_number(handle, "size", (double)size);
	json_set(handle, "voice", voice ? cJSON_CreateTrue() : NULL);
	json_set(handle, "quoted", content->quoted ? cJSON_CreateTrue() : NULL);
	json_append(content->record, "fetch", handle);
	content->has_files = true;
}

void content_omit(struct content *content, const char *sentence)
{
	autofree char *remark = format("[The sender has been told: %s]", sentence);
	buf_paragraph(&content->words, remark);
	json_append(content->record, "omitted", cJSON_CreateString(sentence));
}

bool content_finish(struct content *content, const char *author)
{
	bool any = content->words.length || content->has_files;
	autofree char *words = xstrdup(buf_text(&content->words));
	buf_free(&content->words);
	if (!content->quoted) {
		json_set_string(content->record, "message", words);
		json_set_string(content->record, "author", author);
	} else if (any) {
		json_set(content->record, "quote",
		         json_make("{text: %s, sender: %s, id: %s}", words, author, content->id));
	}
	return any;
}

void content_set_addressed(cJSON *record)
{
	if (json_true(record, "group"))
		json_set(record, "addressed", cJSON_CreateTrue());
}

void content_set_notice(cJSON *record, const char *text)
{
	json_set_string(record, "kind", "notice");
	json_set_string(record, "message", text);
}

char *content_time(long long seconds)
{
	char text[64] = "";
	struct tm fields;
	if (gmtime_r(&(time_t){(time_t)seconds}, &fields))
		strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &fields);
	return xstrdup(text);
}
