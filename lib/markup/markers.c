#include "markup/markers.h"

#include "base/text/text.h"

#define LOOK_AHEAD 8192 /* bytes; bounds each search, so that the time stays linear */
#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

static bool part_ends_with(const struct part *part, const char *end)
{
	size_t length = strlen(end);
	return part->text.length >= length &&
	       text_equal(part->text.data + part->text.length - length, end);
}

char character_before(const struct part *part, const char *at)
{
	return at > part->document->text.data ? at[-1] : '\n';
}

const char *run_end(const struct part *part, const char *at)
{
	size_t offset = (size_t)(at - part->document->text.data);
	size_t left = document_run_at(part->document, offset)->end - offset;
	return at + (left < LOOK_AHEAD ? left : LOOK_AHEAD);
}

void markers_enclose(struct part *part, struct span *span, const char *opener, const char *closer)
{
	part_put(part, opener);
	span->closer = xstrdup(closer);
}

void markers_open_quote_or_code(struct part *part, struct span *span, const char *at,
                                const char *language)
{
	if (span->style == STYLE_QUOTE) {
		part_put(part, "> ");
	} else if (span->style == STYLE_BLOCK) {
		part_put(part, "```");
		part_put(part, language);
		markers_enclose(part, span, "\n", "\n```");
	} else {
		part_put(part, part_ends_with(part, "`") ? ZERO_WIDTH_SPACE : "");
		const char *end = run_end(part, at);
		if (part->verbatim_until && part->verbatim_until > end)
			end = part->verbatim_until;
		bool doubled = memchr(at, '`', (size_t)(end - at));
		markers_enclose(part, span, doubled ? "`` " : "`", doubled ? " ``" : "`");
	}
}

void markers_separate_backticks(struct part *part, const char *at, unsigned styles)
{
	if (*at == '`' && part_ends_with(part, styles & STYLE_BLOCK ? "``" : "`"))
		part_put(part, ZERO_WIDTH_SPACE);
}
