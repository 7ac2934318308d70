/* Discord and WhatsApp, where styles are marks in the text. */
#include "markup/part.h"

#include "base/text/text.h"

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"
#define LOOK_AHEAD 8192 /* bytes, more than a Discord part holds */
#define WHATSAPP_REACH 200

static bool page_ends(const struct page *page, const char *end)
{
	size_t length = strlen(end);
	return page->text.length >= length &&
	       text_equal(page->text.data + page->text.length - length, end);
}

/* Nothing but spaces and a quote's mark is on the line yet. */
static bool at_line_start(const struct page *page)
{
	const char *start = buf_text(&page->text), *at = start + page->text.length;
	while (at > start && (at[-1] == ' ' || (at[-1] == '>' && at[0] == ' ')))
		at--;
	return at == start || at[-1] == '\n';
}

static char before(const struct page *page, const char *at)
{
	return at > page->document->text.data ? at[-1] : '\n';
}

static bool holds_backtick(const struct page *page, const char *at)
{
	size_t offset = (size_t)(at - page->document->text.data);
	size_t left = document_run_at(page->document, offset)->end - offset;
	return memchr(at, '`', left < LOOK_AHEAD ? left : LOOK_AHEAD);
}

static void enclose(struct page *page, struct mark *mark, const char *opener, const char *closer)
{
	page_put(page, opener);
	mark->closer = xstrdup(closer);
}

static void open_shared(struct page *page, struct mark *mark, const char *at, const char *language)
{
	if (mark->style == STYLE_QUOTE) {
		page_put(page, "> ");
	} else if (mark->style == STYLE_BLOCK) {
		page_put(page, "```");
		page_put(page, language);
		enclose(page, mark, "\n", "\n```");
	} else {
		page_put(page, page_ends(page, "`") ? ZERO_WIDTH_SPACE : "");
		bool doubled = holds_backtick(page, at);
		enclose(page, mark, doubled ? "`` " : "`", doubled ? " ``" : "`");
	}
}

/* Neither platform has a longer fence, or an escape that works in code. */
static void part_backticks(struct page *page, const char *at, unsigned styles)
{
	if (*at == '`' && page_ends(page, styles & STYLE_BLOCK ? "``" : "`"))
		page_put(page, ZERO_WIDTH_SPACE);
}

static unsigned adapt_for_discord(struct page *page, const char *at, const struct run *run)
{
	return run->styles & STYLE_BLOCK ? STYLE_BLOCK : run->styles;
}

static void open_for_discord(struct page *page, struct mark *mark, const char *at)
{
	page->verbatim_until = NULL;
	if (mark->style == STYLE_LINK) {
		page_put(page, "[");
		mark->closer = format("](<%s>)", mark->note);
	} else if (mark->style == STYLE_BOLD) {
		enclose(page, mark, "**", "**");
	} else if (mark->style == STYLE_ITALIC) {
		enclose(page, mark, "*", "*");
	} else if (mark->style == STYLE_STRIKE) {
		enclose(page, mark, "~~", "~~");
	} else {
		open_shared(page, mark, at, mark->note);
	}
}

static bool is_discord_mark(const struct page *page, const char *at)
{
	switch (*at) {
	case '\\':
	case '*':
	case '`':
	case '[':
	case ']':
		return true;
	case '_':
		return !text_is_alnum(before(page, at)) || !text_is_alnum(at[1]);
	case '~':
	case '|':
		return at[1] == *at || before(page, at) == *at || (*at == '~' && page->depth);
	case '<': /* a mention, a channel, an emoji, a command or a time */
		return at[1] && (strchr("@#:/", at[1]) || at[2] == ':' || text_starts(at, "<id:"));
	case '#':
	case '>':
	case '-':
		return at_line_start(page);
	default:
		return false;
	}
}

/* Discord reads no marks in an address, and would take a backslash for a part of it. */
static void guard_for_discord(struct page *page, const char *at, unsigned styles)
{
	if (styles & (STYLE_CODE | STYLE_BLOCK)) {
		part_backticks(page, at, styles);
		return;
	}
	if (page->verbatim_until && at < page->verbatim_until)
		return;
	if (*at == 'h' && !(styles & STYLE_LINK) &&
	    (text_starts(at, "https://") || text_starts(at, "http://"))) {
		const char *end = at;
		while (end - at < LOOK_AHEAD && !strchr(TEXT_SPACE "<`\\", *end))
			end++;
		page->verbatim_until = end;
	}
	if (is_discord_mark(page, at))
		page_put(page, "\\");
}

static bool would_open_a_style(const struct page *page, const char *at)
{
	if (!strchr("*_~", *at) || text_is_alnum(before(page, at)) || strchr(TEXT_SPACE ")", at[1]))
		return false;
	for (const char *next = at + 2; next - at < WHATSAPP_REACH && !strchr("\n", *next); next++)
		if (*next == *at && next[-1] != ' ' && !text_is_alnum(next[1]))
			return true;
	return false;
}

/* WhatsApp has no escapes, so a word that it would take for styled is set as code. */
static const char *end_of_risky_word(const struct page *page, const char *word)
{
	if (!strchr(TEXT_SPACE, before(page, word)))
		return NULL;
	bool risky = false;
	const char *end = word;
	for (; end - word < WHATSAPP_REACH && !strchr(TEXT_SPACE "`", *end); end++) {
		if (*end == ':' && text_starts(end, "://"))
			return NULL;
		risky = risky || would_open_a_style(page, end);
	}
	while (risky && strchr(".,;:", end[-1]))
		end--;
	return risky ? end : NULL;
}

static unsigned adapt_for_whatsapp(struct page *page, const char *at, const struct run *run)
{
	if (run->styles & STYLE_BLOCK)
		return STYLE_BLOCK;
	if (run->styles & STYLE_CODE)
		return run->styles;
	if (!page->verbatim_until || at >= page->verbatim_until)
		page->verbatim_until = end_of_risky_word(page, at);
	return run->styles | (page->verbatim_until ? STYLE_CODE : 0);
}

static void open_for_whatsapp(struct page *page, struct mark *mark, const char *at)
{
	if (mark->style == STYLE_LINK)
		mark->closer = format(" (%s)", mark->note);
	else if (mark->style == STYLE_BOLD)
		enclose(page, mark, "*", "*");
	else if (mark->style == STYLE_ITALIC)
		enclose(page, mark, "_", "_");
	else if (mark->style == STYLE_STRIKE)
		enclose(page, mark, "~", "~");
	else
		open_shared(page, mark, at, "");
}

const struct dialect discord_dialect = {
    .name = "discord",
    .habits = {"• ", .keeps_tabs = true},
    .limit = 2000,
    .counts_code_points = true,
    .marks_in_text = true,
    .adapt = adapt_for_discord,
    .open = open_for_discord,
    .guard = guard_for_discord,
};

const struct dialect whatsapp_dialect = {
    .name = "whatsapp",
    .habits = {"- ", .keeps_tabs = true}, /* it sets such a list itself */
    .limit = 16000, /* it takes about 65,536, but nobody would read that in one bubble */
    .marks_in_text = true,
    .adapt = adapt_for_whatsapp,
    .open = open_for_whatsapp,
    .guard = part_backticks,
};
