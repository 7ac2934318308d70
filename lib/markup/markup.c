#include "markup/markup.h"

#include "base/log.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "markup/part.h"

#define ZERO_WIDTH_JOINER 0x200D

static const struct dialect *dialect_of(const char *channel)
{
	for (size_t i = 0; dialects[i]; i++)
		if (text_equal(dialects[i]->name, channel))
			return dialects[i];
	die(EX_SOFTWARE, "the channel %s has no dialect", channel);
}

static bool is_continuation(char byte)
{
	return (byte & 0xC0) == 0x80;
}

/* An accent, a joiner, a variation or a skin tone belongs with what comes before it. */
static bool joins_previous(const char *text)
{
	uint32_t c = 0;
	utf8_decode(text, 4, &c);
	return (c >= 0x300 && c <= 0x36F) || c == ZERO_WIDTH_JOINER || (c >= 0xFE00 && c <= 0xFE0F) ||
	       (c >= 0x1F3FB && c <= 0x1F3FF);
}

/* Prefers the end of a paragraph, a line, a word, then a character, in the last half of `fits`. */
static size_t best_cut(const char *text, size_t fits)
{
	static const char *const boundaries[] = {"\n\n", "\n", " "};
	size_t least = fits / 2 + 3;
	for (size_t i = 0; i < COUNT(boundaries); i++)
		for (size_t cut = fits, size = strlen(boundaries[i]); cut >= least; cut--)
			if (text[cut - 1] == *boundaries[i] && text[cut - size] == *boundaries[i])
				return cut;
	for (size_t cut = fits; cut >= least; cut--)
		if (!is_continuation(text[cut]) && !joins_previous(text + cut) &&
		    !text_starts(text + cut - 3, "\xE2\x80\x8D"))
			return cut;
	return fits;
}

static cJSON *split_into_parts(const struct markup *markup, const struct document *document,
                               size_t start)
{
	const struct dialect *dialect = dialect_of(markup->channel);
	bool lowered = markup->limit && markup->limit < dialect->limit;
	const struct part fresh = {.dialect = dialect,
	                           .document = document,
	                           .limit = lowered ? markup->limit : dialect->limit};
	const char *text = document->text.data;
	cJSON *parts = cJSON_CreateArray();
	for (size_t end; start < document->text.length; start = end) {
		struct part part = fresh;
		end = part_fill(&part, start, document->text.length);
		if (end < document->text.length) { /* too long: write it again, up to a good cut */
			cJSON_Delete(part_finish(&part));
			part = fresh;
			end = start + best_cut(text + start, end - start);
			part_fill(&part, start, end);
		}
		cJSON *finished = part_finish(&part);
		if (finished && !text_blank_bytes(text + start, end - start))
			cJSON_AddItemToArray(parts, finished);
		else
			cJSON_Delete(finished);
	}
	return parts;
}

static void compose(struct document *document, const struct markup *markup, unsigned footer_styles)
{
	autofree char *text = text_for_terminal(markup->markdown);
	autofree char *footer = text_for_terminal(markup->footer ? markup->footer : "");
	struct layout layout = dialect_of(markup->channel)->layout;
	layout.files = markup->files;
	if (markup->literal)
		document_add(document, text, strlen(text), 0, NULL);
	else
		document_from_markdown(document, text, layout);
	document_add(document, "\n\n", *footer ? 2 : 0, 0, NULL);
	document_add(document, footer, strlen(footer), footer_styles, NULL);
}

cJSON *markup_parts(const struct markup *markup)
{
	struct document document = {0};
	compose(&document, markup, 0);
	cJSON *parts = split_into_parts(markup, &document, 0);
	document_free(&document);
	return parts;
}

/* Moves `offset` on to the end of its line if that is near, or else to a whole character. */
static size_t start_near(const char *text, size_t offset)
{
	size_t to_line = strcspn(text + offset, "\n");
	if (offset && to_line < 200 && text[offset + to_line])
		return offset + to_line;
	while (is_continuation(text[offset]))
		offset++;
	return offset;
}

cJSON *markup_preview(const struct markup *markup)
{
	struct document document = {0};
	compose(&document, markup, STYLE_ITALIC);
	cJSON *parts = NULL;
	for (size_t tail = document.text.length; !parts || cJSON_GetArraySize(parts) > 1;
	     tail = tail * 3 / 4) {
		cJSON_Delete(parts);
		parts = split_into_parts(markup, &document,
		                         start_near(buf_text(&document.text), document.text.length - tail));
	}
	cJSON *part = cJSON_DetachItemFromArray(parts, 0);
	cJSON_Delete(parts);
	document_free(&document);
	return part;
}
