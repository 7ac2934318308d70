/*
 * Slack's rich text: sections, quotes and code blocks, each a list of styled pieces. Slack looks
 * for no markup in a piece, so nothing needs escaping, and no text can become a mention.
 */
#include "markup/part.h"

#include "base/text/text.h"

/* Slack refuses blocks of about 13,000 characters, and counts more than their text. */
#define MAX_UNITS 4000
#define MAX_OVERHEAD 8000
#define PIECE_OVERHEAD 55

#define SECTION "rich_text_section"

static unsigned styles_at(struct part *part, const char *at, const struct run *run)
{
	return run->styles & STYLE_BLOCK ? STYLE_BLOCK : run->styles;
}

static cJSON *last_container(const struct part *part)
{
	return part->entities ? part->entities->child->prev : NULL;
}

static void add_container(struct part *part, const char *type, const char *language)
{
	if (!part->entities)
		part->entities = cJSON_CreateArray();
	cJSON *container = json_make("{type: %s, elements: []}", type);
	json_set_string(container, "language", language);
	cJSON_AddItemToArray(part->entities, container);
}

/* `text` may be NULL if there is a `url`. */
static void add_piece(struct part *part, const char *text, const char *url, unsigned styles)
{
	static const char *const names[STYLE_COUNT] = {[3] = "bold", "italic", "strike", "code"};
	cJSON *piece = json_make("{type: %s, text: %s, url: %s}", url ? "link" : "text", text, url);
	for (size_t i = 0; i < STYLE_COUNT; i++) {
		if (!names[i] || !(styles & 1U << i))
			continue;
		if (!json_get(piece, "style"))
			cJSON_AddObjectToObject(piece, "style");
		cJSON_AddTrueToObject(json_get(piece, "style"), names[i]);
	}
	cJSON_AddItemToArray(json_get(last_container(part), "elements"), piece);
	part->url_bytes += text && url ? strlen(url) : 0;
	part->full |= ++part->entity_count * PIECE_OVERHEAD + part->url_bytes > MAX_OVERHEAD;
}

/* The length of the web address at the start of `text`, or 0. */
static size_t url_length(const char *text)
{
	if (!text_starts(text, "https://") && !text_starts(text, "http://"))
		return 0;
	size_t host = strcspn(text, "/") + 2, length = strcspn(text, TEXT_SPACE "<>\"`");
	bool has_parentheses = memchr(text, '(', length);
	while (strchr(has_parentheses ? ".,;:!?'" : ".,;:!?')", text[length - 1]))
		length--;
	return text_is_alnum(text[host]) ? length : 0;
}

/* Each web address gets a piece of its own, so that it is a link. */
static void add_prose(struct part *part, const char *text, unsigned styles)
{
	for (size_t length; *text; text += length) {
		bool is_url = !part->full && (length = url_length(text));
		if (!is_url)
			for (length = 1; text[length] && (part->full || !url_length(text + length));)
				length++;
		autofree char *piece = xstrndup(text, length);
		add_piece(part, is_url ? NULL : piece, is_url ? piece : NULL, styles);
	}
}

/* Adds the text that was written since the last change of style, under the first `depth` spans. */
static void add_written(struct part *part, size_t depth)
{
	const char *text = buf_text(&part->text) + part->entities_end, *url = NULL;
	part->entities_end = part->text.length;
	unsigned styles = 0;
	for (const struct span *span = part->spans; span < part->spans + depth; span++) {
		styles |= span->style;
		url = span->style == STYLE_LINK ? span->attribute : url;
	}
	if (!(styles & (STYLE_QUOTE | STYLE_BLOCK)) &&
	    !json_is(last_container(part), "type", SECTION)) {
		text += *text == '\n'; /* a quote or a block ends its own line */
		if (*text || depth)
			add_container(part, SECTION, NULL);
	}
	if (*text && (url || styles & (STYLE_CODE | STYLE_BLOCK)))
		add_piece(part, text, url, styles);
	else
		add_prose(part, text, styles);
}

static void open_span(struct part *part, struct span *span, const char *at)
{
	add_written(part, part->depth - 1);
	if (span->style == STYLE_QUOTE)
		add_container(part, "rich_text_quote", NULL);
	else if (span->style == STYLE_BLOCK)
		add_container(part, "rich_text_preformatted", *span->attribute ? span->attribute : NULL);
}

static void close_span(struct part *part, const struct span *span)
{
	add_written(part, part->depth + 1);
}

static void finish(struct part *part)
{
	add_written(part, 0);
}

const struct dialect slack_dialect = {
    .name = "slack",
    .layout = {"• ", .keeps_tabs = true},
    .limit = MAX_UNITS,
    .styles_at = styles_at,
    .open = open_span,
    .close = close_span,
    .finish = finish,
};
