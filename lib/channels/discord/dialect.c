/* Discord's Markdown, with backslash escapes. */
#include "markup/markers.h"

#include "base/text/text.h"

#define STYLED_CODE_MAX 200 /* bytes; longer code is not searched */

/* True while the line holds only spaces and quote markers. */
static bool at_line_start(const struct part *part)
{
	const char *start = buf_text(&part->text), *at = start + part->text.length;
	while (at > start && (at[-1] == ' ' || (at[-1] == '>' && at[0] == ' ')))
		at--;
	return at == start || at[-1] == '\n';
}

/* Discord looks for the end of a style before it looks for code inside. */
static bool may_end_a_style(const struct part *part, const struct run *code)
{
	size_t start = code == part->document->runs ? 0 : code[-1].end, length = code->end - start;
	const char *text = part->document->text.data + start;
	return length > STYLED_CODE_MAX || memchr(text, '*', length) || memchr(text, '~', length);
}

static unsigned styles_at(struct part *part, const char *at, const struct run *run)
{
	if (run->styles & STYLE_CODE && may_end_a_style(part, run))
		return run->styles & (STYLE_QUOTE | STYLE_LINK | STYLE_CODE);
	return run->styles & STYLE_BLOCK ? STYLE_BLOCK : run->styles;
}

static void open_span(struct part *part, struct span *span, const char *at)
{
	part->verbatim_until = NULL;
	if (span->style == STYLE_LINK) {
		part_put(part, "[");
		span->closer = format("](<%s>)", span->attribute);
	} else if (span->style == STYLE_BOLD) {
		markers_enclose(part, span, "**", "**");
	} else if (span->style == STYLE_ITALIC) {
		markers_enclose(part, span, "*", "*");
	} else if (span->style == STYLE_STRIKE) {
		markers_enclose(part, span, "~~", "~~");
	} else {
		markers_open_quote_or_code(part, span, at, span->attribute);
	}
}

static bool needs_escape(const struct part *part, const char *at)
{
	switch (*at) {
	case '\\':
	case '*':
	case '`':
	case '[':
	case ']':
	case '_': /* even inside a word, it may pair with one in a later URL or code */
		return true;
	case '~':
	case '|':
		return at[1] == *at || character_before(part, at) == *at || (*at == '~' && part->depth);
	case '<': /* a mention, a channel, an emoji, a command or a time */
		return at[1] && (strchr("@#:", at[1]) || at[2] == ':' || text_starts(at, "<id:") ||
		                 (at[1] == '/' && at[1 + strcspn(at + 1, ":<>\n")] == ':'));
	case '#':
	case '>':
	case '-':
		return at_line_start(part);
	default:
		return false;
	}
}

/* URLs are not escaped: Discord sees no markers there, and would keep the backslash. */
static void escape(struct part *part, const char *at, unsigned styles)
{
	if (styles & (STYLE_CODE | STYLE_BLOCK)) {
		markers_separate_backticks(part, at, styles);
		return;
	}
	if (part->verbatim_until && at < part->verbatim_until)
		return;
	if (*at == 'h' && (text_starts(at, "https://") || text_starts(at, "http://"))) {
		const char *end = at,
		           *stops = styles & STYLE_LINK ? TEXT_SPACE "<`\\[]" : TEXT_SPACE "<`\\";
		for (const char *last = run_end(part, at); end < last && !strchr(stops, *end);)
			end++;
		part->verbatim_until = end;
	}
	if (needs_escape(part, at))
		part_put(part, "\\");
}

const struct dialect discord_dialect = {
    .name = "discord",
    .layout = {"• ", .keeps_tabs = true},
    .limit = 2000,
    .counts_code_points = true,
    .uses_markers = true,
    .styles_at = styles_at,
    .open = open_span,
    .before_character = escape,
};
