/* WhatsApp's *bold*, _italic_ and ~struck~ text. It has no links with a label. */
#include "markup/markers.h"

#include "base/text/text.h"

#define MAX_REACH 200 /* bytes to search for the end of a word, or for a closing marker */

static bool would_open_a_style(const struct part *part, const char *at)
{
	if (*at == '`')
		return memchr(at + 1, '`', strnlen(at + 1, MAX_REACH));
	if (!strchr("*_~", *at) || text_is_alnum(character_before(part, at)) ||
	    strchr(TEXT_SPACE, at[1]))
		return false;
	for (const char *next = at + 2; next - at < MAX_REACH && !strchr("\n", *next); next++)
		if (*next == *at && next[-1] != ' ' && !text_is_alnum(next[1]))
			return true;
	return false;
}

/* WhatsApp has no escapes, so a word that it would wrongly style is shown as code. */
static const char *end_of_ambiguous_word(const struct part *part, const char *word)
{
	if (!strchr(TEXT_SPACE, character_before(part, word)))
		return NULL;
	bool ambiguous = false;
	const char *end = word;
	for (; end - word < MAX_REACH && !strchr(TEXT_SPACE, *end); end++) {
		if (*end == ':' && text_starts(end, "://"))
			return NULL;
		ambiguous = ambiguous || would_open_a_style(part, end);
	}
	while (ambiguous && strchr(".,;:", end[-1]))
		end--;
	return ambiguous ? end : NULL;
}

static unsigned styles_at(struct part *part, const char *at, const struct run *run)
{
	if (run->styles & STYLE_BLOCK)
		return STYLE_BLOCK;
	if (run->styles & STYLE_CODE)
		return run->styles;
	if (!part->verbatim_until || at >= part->verbatim_until)
		part->verbatim_until = end_of_ambiguous_word(part, at);
	return run->styles | (part->verbatim_until ? STYLE_CODE : 0);
}

static void open_span(struct part *part, struct span *span, const char *at)
{
	if (span->style == STYLE_LINK)
		span->closer = format(" (%s)", span->attribute);
	else if (span->style == STYLE_BOLD)
		markers_enclose(part, span, "*", "*");
	else if (span->style == STYLE_ITALIC)
		markers_enclose(part, span, "_", "_");
	else if (span->style == STYLE_STRIKE)
		markers_enclose(part, span, "~", "~");
	else
		markers_open_quote_or_code(part, span, at, "");
}

const struct dialect whatsapp_dialect = {
    .name = "whatsapp",
    .layout = {"- ", .keeps_tabs = true}, /* WhatsApp turns "- " into a bullet itself */
    .limit = 16000, /* it takes about 65,536, but nobody would read that in one bubble */
    .uses_markers = true,
    .styles_at = styles_at,
    .open = open_span,
    .before_character = markers_separate_backticks,
};
