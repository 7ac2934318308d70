#include "markup/part.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

static size_t units_of(const struct page *page, const char *text, size_t length)
{
	size_t units = utf16_length(text, length);
	for (size_t i = 0; page->dialect->counts_code_points && i < length; i++)
		units -= (unsigned char)text[i] >= 0xF0;
	return units;
}

static void put(struct page *page, const char *text, size_t length)
{
	buf_add(&page->text, text, length);
	page->units += units_of(page, text, length);
}

void page_put(struct page *page, const char *text)
{
	put(page, text, strlen(text));
}

static void close_down_to(struct page *page, size_t depth)
{
	while (page->depth > depth) {
		struct mark *mark = &page->marks[--page->depth];
		if (page->dialect->close)
			page->dialect->close(page, mark);
		if (!mark->closer)
			continue;
		page->owed -= units_of(page, mark->closer, strlen(mark->closer));
		page_put(page, mark->closer);
		free(mark->closer);
	}
}

/* Closes from the first mark that is not wanted, so that marks nest. Returns what stays open. */
static unsigned keep_only(struct page *page, unsigned styles, const char *note)
{
	unsigned kept = 0;
	size_t depth = 0;
	for (const struct mark *mark = page->marks; depth < page->depth; mark++, depth++) {
		if (!(styles & mark->style) || (mark->note && mark->note != note))
			break;
		kept |= mark->style;
	}
	close_down_to(page, depth);
	return kept;
}

static void open_all(struct page *page, unsigned styles, const char *note, const char *at)
{
	for (unsigned style = 1; style <= styles; style <<= 1) {
		if (!(styles & style))
			continue;
		struct mark *mark = &page->marks[page->depth++];
		*mark = (struct mark){.style = style,
		                      .note = style & (STYLE_LINK | STYLE_BLOCK) ? note : NULL,
		                      .start = page->units};
		page->dialect->open(page, mark, at);
		if (mark->closer)
			page->owed += units_of(page, mark->closer, strlen(mark->closer));
	}
}

static void put_space(struct page *page, const char *space, const char *end, bool quoted)
{
	for (; space < end && page->units && page->units <= page->limit; space++) {
		put(page, space, 1);
		if (*space == '\n' && quoted && page->dialect->marks_in_text)
			page_put(page, "> ");
	}
}

/* Space is held back until the next character, so that no mark and no part begins or ends in it. */
size_t page_fill(struct page *page, size_t start, size_t end)
{
	const struct dialect *dialect = page->dialect;
	const char *text = page->document->text.data, *space = text + start;
	const struct run *run = document_run_at(page->document, start);
	unsigned through_space = ~0U, open = 0;
	for (size_t offset = start, size; offset < end; offset += size) {
		const char *at = text + offset;
		unsigned char lead = (unsigned char)*at;
		size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
		bool same_run = offset < run->end;
		while (offset >= run->end)
			run++;
		unsigned styles = dialect->adapt(page, at, run);
		if (!run->note || !*run->note)
			styles &= ~(unsigned)STYLE_LINK;
		if (*at == '\n' ||
		    ((*at == ' ' || *at == '\t') && !(styles & (STYLE_BLOCK | STYLE_CODE)))) {
			through_space &= styles;
			if (*at == '\n' && dialect->marks_in_text)
				through_space &= STYLE_QUOTE | STYLE_BLOCK;
			continue;
		}

		if (space < at || styles != open || !same_run) {
			bool outer_changes = (styles ^ open) & (STYLE_QUOTE | STYLE_BLOCK);
			unsigned kept = keep_only(
			    page, styles & through_space & (outer_changes ? STYLE_QUOTE : ~0U), run->note);
			put_space(page, space, at, kept & STYLE_QUOTE);
			open_all(page, styles & ~kept, run->note, at);
			open = styles;
		}
		if (dialect->guard)
			dialect->guard(page, at, styles);
		put(page, at, size);
		if (offset > start && (page->full || page->units + page->owed > page->limit))
			return offset;
		space = at + size;
		through_space = ~0U;
	}
	return end;
}

cJSON *page_finish(struct page *page)
{
	close_down_to(page, 0);
	autofree char *text = buf_take(&page->text);
	autobuf struct buf plain = page->plain;
	if (plain.length)
		buf_puts(&plain, text + page->plain_from);
	if (text_blank(text)) {
		cJSON_Delete(page->entities);
		return NULL;
	}
	return json_make("{text: %s, entities: %p, plain: %s}", text, page->entities, plain.data);
}
