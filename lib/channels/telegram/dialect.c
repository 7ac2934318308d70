/* Plain text with a list of entities, so nothing needs escaping. */
#include "markup/part.h"

#include "base/text/text.h"

#define MAX_UNITS 4096
#define MAX_ENTITIES 100 /* Telegram ignores the rest */

/* Telegram allows code inside a quote, but inside no other style. */
static unsigned styles_at(struct part *part, const char *at, const struct run *run)
{
	if (!(run->styles & STYLE_CODE))
		return run->styles;
	bool linked = run->styles & STYLE_LINK && *run->attribute;
	return run->styles & (linked ? ~(unsigned)STYLE_CODE : STYLE_QUOTE | STYLE_CODE);
}

static void open_entity(struct part *part, struct span *span, const char *at)
{
	static const char *const types[STYLE_COUNT] = {
	    "blockquote", "pre", "text_link", "bold", "italic", "strikethrough", "code"};
	span->entity = cJSON_CreateObject();
	cJSON_AddStringToObject(span->entity, "type", types[__builtin_ctz(span->style)]);
	cJSON_AddNumberToObject(span->entity, "offset", (double)span->start);
	if (span->attribute && *span->attribute)
		json_set_string(span->entity, span->style == STYLE_LINK ? "url" : "language",
		                span->attribute);
	if (!part->entities)
		part->entities = cJSON_CreateArray();
	cJSON_AddItemToArray(part->entities, span->entity);
	part->full |= ++part->entity_count > MAX_ENTITIES;
	if (span->attribute && span->style == STYLE_LINK)
		part->url_bytes += strlen(span->attribute) + strlen(" ()");
}

static void close_entity(struct part *part, const struct span *span)
{
	cJSON_AddNumberToObject(span->entity, "length", (double)(part->units - span->start));
	if (span->style != STYLE_LINK)
		return;
	buf_printf(&part->plain, "%s (%s)", part->text.data + part->plain_copied, span->attribute);
	part->plain_copied = part->text.length;
}

/* The plain fallback, with its URLs written out, must fit the limit too. */
static void check_plain_length(struct part *part, const char *at, unsigned styles)
{
	part->full |= part->url_bytes && part->units + part->url_bytes + 2 > MAX_UNITS;
}

const struct dialect telegram_dialect = {
    .name = "telegram",
    .layout = {"• ", .keeps_tabs = false}, /* Telegram would make one space of a tab */
    .limit = MAX_UNITS,
    .styles_at = styles_at,
    .open = open_entity,
    .close = close_entity,
    .before_character = check_plain_length,
};
