#include "markup/part.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

static size_t units_of(const struct part *part, const char *text, size_t length)
{
	size_t units = utf16_length(text, length);
	for (size_t i = 0; part->dialect->counts_code_points && i < length; i++)
		units -= (unsigned char)text[i] >= 0xF0;
	return units;
}

static void put(struct part *part, const char *text, size_t length)
{
	buf_add(&part->text, text, length);
	part->units += units_of(part, text, length);
}

void part_put(struct part *part, const char *text)
{
	put(part, text, strlen(text));
}

static void close_down_to(struct part *part, size_t depth)
{
	while (part->depth > depth) {
		struct span *span = &part->spans[--part->depth];
		if (part->dialect->close)
			part->dialect->close(part, span);
		if (!span->closer)
			continue;
		part->closer_units -= units_of(part, span->closer, strlen(span->closer));
		part_put(part, span->closer);
		free(span->closer);
	}
}

/* Closes the first unwanted span and all those inside it. Returns the styles that stay open. */
static unsigned close_unwanted(struct part *part, unsigned styles, const char *attribute)
{
	unsigned kept = 0;
	size_t depth = 0;
	for (const struct span *span = part->spans; depth < part->depth; span++, depth++) {
		if (!(styles & span->style) || (span->attribute && span->attribute != attribute))
			break;
		kept |= span->style;
	}
	close_down_to(part, depth);
	return kept;
}

static void open_all(struct part *part, unsigned styles, const char *attribute, const char *at)
{
	for (unsigned style = 1; style <= styles; style <<= 1) {
		if (!(styles & style))
			continue;
		struct span *span = &part->spans[part->depth++];
		*span = (struct span){.style = style,
		                      .attribute = style & (STYLE_LINK | STYLE_BLOCK) ? attribute : NULL,
		                      .start = part->units};
		part->dialect->open(part, span, at);
		if (span->closer)
			part->closer_units += units_of(part, span->closer, strlen(span->closer));
	}
}

static void put_space(struct part *part, const char *space, const char *end, bool quoted)
{
	for (; space < end && part->units && part->units <= part->limit; space++) {
		put(part, space, 1);
		if (*space == '\n' && quoted && part->dialect->uses_markers)
			part_put(part, "> ");
	}
}

/* White space waits for the next character, so that no span or part starts or ends with it. */
size_t part_fill(struct part *part, size_t start, size_t end)
{
	const struct dialect *dialect = part->dialect;
	const char *text = part->document->text.data, *space = text + start;
	const struct run *run = document_run_at(part->document, start);
	unsigned styles_of_space = ~0U, open = 0;
	for (size_t offset = start, size; offset < end; offset += size) {
		const char *at = text + offset;
		unsigned char lead = (unsigned char)*at;
		size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
		bool same_run = offset < run->end;
		while (offset >= run->end)
			run++;
		unsigned styles = dialect->styles_at(part, at, run);
		if (!run->attribute || !*run->attribute)
			styles &= ~(unsigned)STYLE_LINK;
		if (*at == '\n' ||
		    ((*at == ' ' || *at == '\t') && !(styles & (STYLE_BLOCK | STYLE_CODE)))) {
			styles_of_space &= styles;
			if (*at == '\n' && dialect->uses_markers)
				styles_of_space &= STYLE_QUOTE | STYLE_BLOCK;
			continue;
		}

		if (space < at || styles != open || !same_run) {
			bool outer_changes = (styles ^ open) & (STYLE_QUOTE | STYLE_BLOCK);
			unsigned kept =
			    close_unwanted(part, styles & styles_of_space & (outer_changes ? STYLE_QUOTE : ~0U),
			                   run->attribute);
			put_space(part, space, at, kept & STYLE_QUOTE);
			open_all(part, styles & ~kept, run->attribute, at);
			open = styles;
		}
		if (dialect->before_character)
			dialect->before_character(part, at, styles);
		put(part, at, size);
		if (offset > start && (part->full || part->units + part->closer_units > part->limit))
			return offset;
		space = at + size;
		styles_of_space = ~0U;
	}
	return end;
}

cJSON *part_finish(struct part *part)
{
	close_down_to(part, 0);
	if (part->dialect->finish)
		part->dialect->finish(part);
	autofree char *text = buf_take(&part->text);
	autobuf struct buf plain = part->plain;
	if (plain.length)
		buf_puts(&plain, text + part->plain_copied);
	if (text_blank(text)) {
		cJSON_Delete(part->entities);
		return NULL;
	}
	return json_make("{text: %s, entities: %p, plain: %s}", text, part->entities, plain.data);
}
