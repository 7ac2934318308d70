#include "channels/telegram/text.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <strings.h>

/*
 * How each entity, and each element of a rich message, is written. {NAME} is that member, and
 * {text} is what an entity covers. The marks are those that people type and the app removes, so
 * __init__ arrives as it was written.
 */
static const struct layout {
	const char *type, *template;
} layouts[] = {
    {"bold", "**{text}**"},
    {"italic", "__{text}__"},
    {"code", "`{text}`"},
    {"pre", "```{language}\n{text}\n```"},
    {"strikethrough", "~~{text}~~"},
    {"spoiler", "||{text}||"},
    {"blockquote", "<blockquote>{text}{blocks}{credit}</blockquote>"},
    {"expandable_blockquote", "<blockquote>{text}{credit}</blockquote>"},
    {"text_link", "{text}{url}"},
    {"date_time", "{text} [{unix_time}]"},
    /* Only in rich messages: */
    {"pullquote", "<blockquote>{text}{credit}</blockquote>"},
    {"subscript", "_({text})"},
    {"superscript", "^({text})"},
    {"custom_emoji", "{text}{alternative_text}"},
    {"mathematical_expression", "${expression}$"},
    {"url", "{text}{url}"},
    {"email_address", "{text}{email_address}"},
    {"phone_number", "{text}{phone_number}"},
    {"heading", "# {text}"},
    {"divider", "---"},
    {"list", "{items}"},
    {"table", "{cells}{caption}"},
    {"details", "{summary}\n{blocks}"},
    {"map", "[Location: {location.latitude}, {location.longitude}]{caption}"},
    {NULL, "{label}{has_checkbox}{text}{button}{buttons}{url}{blocks}{caption}{credit}"},
};

/* The members that hold lists, or are set off from what comes before them. */
static const struct member {
	const char *name, *before, *between, *after;
} members[] = {
    {"blocks", "", "\n\n", ""},       {"items", "", "\n", ""},         {"cells", "", "\n", ""},
    {"row", "| ", " | ", " |"},       {"buttons", "[", "] [", "]"},    {"label", "", "", " "},
    {"caption", "\n", "", ""},        {"credit", "\n— ", "", ""},      {"url", " [", "", "]"},
    {"email_address", " [", "", "]"}, {"phone_number", " [", "", "]"}, {NULL, "", "", ""},
};

static const struct layout *layout_of(const cJSON *element)
{
	const struct layout *layout = layouts;
	while (layout->type && !json_is(element, "type", layout->type))
		layout++;
	return layout;
}

static void write_member(struct buf *out, const char *name, const cJSON *value,
                         const cJSON *parent);

/* Writes the template from `at` up to `end`. */
static void expand(struct buf *out, const char *at, const char *end, const cJSON *element)
{
	for (const char *open; (open = memchr(at, '{', (size_t)(end - at)));
	     at = strchr(open, '}') + 1) {
		autofree char *name = xstrndup(open + 1, strcspn(open + 1, "}"));
		buf_add(out, at, (size_t)(open - at));
		write_member(out, name, json_get(element, name), element);
	}
	buf_add(out, at, (size_t)(end - at));
}

static void write_member(struct buf *out, const char *name, const cJSON *value, const cJSON *parent)
{
	const struct member *member = members;
	while (member->name && !text_equal(member->name, name))
		member++;
	if (!value)
		return;
	buf_puts(out, member->before);
	if (cJSON_IsString(value)) {
		buf_puts(out, value->valuestring);
	} else if (text_equal(name, "unix_time")) {
		autofree char *time = content_time(json_integer(parent, name));
		buf_puts(out, time);
	} else if (cJSON_IsNumber(value)) {
		buf_printf(out, "%.6f", value->valuedouble);
	} else if (text_equal(name, "has_checkbox")) {
		buf_puts(out, json_true(parent, "is_checked") ? "[x] " : "[ ] ");
	} else if (cJSON_IsArray(value)) {
		json_each (item, value) {
			buf_puts(out, item == value->child ? "" : member->between);
			write_member(out, text_equal(name, "cells") ? "row" : "", item, value);
		}
	} else {
		const char *template = layout_of(value)->template;
		expand(out, template, strchr(template, '\0'), value);
	}
	buf_puts(out, member->after);
}

void telegram_add_rich_text(struct content *content, const cJSON *blocks)
{
	autobuf struct buf text = {0};
	write_member(&text, "blocks", blocks, NULL);
	if (!text_blank(buf_text(&text)))
		buf_paragraph(&content->words, text.data);
}

static bool starts_with_bot_name(const char *text, const cJSON *bot)
{
	const char *name = json_text(bot, "username");
	size_t length = strlen(name);
	return strncasecmp(text, name, length) == 0 && !text_is_alnum(text[length]) &&
	       text[length] != '_';
}

bool telegram_names_bot(const cJSON *value, const cJSON *bot)
{
	for (const char *at = cJSON_GetStringValue(value); at && (at = strchr(at, '@'));)
		if (starts_with_bot_name(++at, bot))
			return true;
	json_each (member, value)
		if (telegram_names_bot(member, bot))
			return true;
	return json_is(value, "type", "text_mention") &&
	       json_integer(value, "user.id") == json_integer(bot, "id");
}

/* An entity, with its place in the text. */
struct span {
	const cJSON *entity;
	const char *start, *end;
	const char *cut, *cut_end; /* the bot's name, if it is to be removed */
};

/* Looks for the bot's name in the sender's own words. False if it is a command for another bot. */
static bool find_bot_name(struct span *span, const char *text, cJSON *record, const cJSON *bot)
{
	const char *at = memchr(span->start, '@', (size_t)(span->end - span->start));
	bool group = json_true(record, "group");
	bool command = at && json_is(span->entity, "type", "bot_command");
	bool mention = at && json_is(span->entity, "type", "mention");
	if (!(command || mention ? starts_with_bot_name(at + 1, bot)
	                         : json_is(span->entity, "type", "text_mention") &&
	                               telegram_names_bot(span->entity, bot)))
		return !command || span->start != text;
	content_set_addressed(record);
	span->cut_end = command ? span->end : content_skip_mention(span->start == text, span->end);
	if (span->cut_end && (command || group))
		span->cut = command ? at : span->start;
	return true;
}

/* Writes what goes before an entity's text, or after it. */
static void write_mark(struct buf *out, const cJSON *entity, bool opening, bool styled)
{
	const struct layout *layout = layout_of(entity);
	const char *text = strstr(layout->template, "{text}");
	if (!layout->type || !text || (!styled && !text_in(layout->type, "text_link date_time")))
		return;
	if (opening)
		expand(out, layout->template, text, entity);
	else
		expand(out, text + strlen("{text}"), strchr(text, '\0'), entity);
}

/* Whether all that an entity covers is removed with the bot's name, so that it needs no marks. */
static bool is_cut(const struct span *span, const struct span *spans, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (spans[i].cut && spans[i].cut <= span->start && span->end <= spans[i].cut_end)
			return true;
	return false;
}

static void write_text(struct buf *out, const char *text, const struct span *spans, size_t count,
                       bool styled)
{
	const char *hidden_until = text;
	for (const char *at = text;; at++) {
		for (size_t i = count; i--;)
			if (spans[i].end == at && !is_cut(spans + i, spans, count))
				write_mark(out, spans[i].entity, false, styled);
		for (size_t i = 0; i < count; i++) {
			if (spans[i].start == at && !is_cut(spans + i, spans, count))
				write_mark(out, spans[i].entity, true, styled);
			if (spans[i].cut && spans[i].cut == at)
				hidden_until = spans[i].cut_end;
		}
		if (!*at)
			return;
		if (at >= hidden_until)
			buf_add(out, at, 1);
	}
}

bool telegram_add_text(struct content *content, const cJSON *message, const cJSON *bot)
{
	bool caption = !json_get(message, "text");
	const char *text = json_text(message, caption ? "caption" : "text");
	const cJSON *entities = json_get(message, caption ? "caption_entities" : "entities");
	bool own = !content->quoted && !json_true(content->record, "forwarded");
	autofree struct span *spans =
	    xcalloc(sizeof *spans * (size_t)(cJSON_GetArraySize(entities) + 1));
	size_t count = 0;
	json_each (entity, entities) {
		struct span span = {.entity = entity,
		                    .start =
		                        text + utf16_prefix(text, (size_t)json_integer(entity, "offset"))};
		span.end = span.start + utf16_prefix(span.start, (size_t)json_integer(entity, "length"));
		if (own && !find_bot_name(&span, text, content->record, bot))
			return false;
		if (span.end > span.start)
			spans[count++] = span;
	}
	write_text(&content->words, text, spans, count, false);
	/* Copied text keeps its style, and a command, a code or an answer must be read without it. */
	bool one_copied_word =
	    own && count == 1 && spans->start == text && !*spans->end && !strpbrk(text, TEXT_SPACE);
	if (!content->words.length) { /* a message of only the bot's name keeps it */
		buf_puts(&content->words, text);
	} else if (count && !one_copied_word && !content_is_command(content)) {
		buf_free(&content->words);
		write_text(&content->words, text, spans, count, true);
	}
	return true;
}
