#include "markup/markdown_escape.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#define MOST_NESTING 12 /* quote and list marks on one line */
#define MOST_INDENT 100 /* before such a mark */
#define MOST_MARKS 600  /* in one paragraph, item or row, where md4c is quadratic */

struct shield {
	const char *source;
	char *copy;
	size_t marks, columns;
	bool listing, in_table;
};

static bool is_in(char c, const char *set)
{
	return c && strchr(set, c);
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + !!*line;
}

static char before(const struct shield *shield, const char *at)
{
	return at > shield->source ? at[-1] : '\n';
}

static void hide(struct shield *shield, const char *at, size_t length)
{
	memset(shield->copy + (at - shield->source), SHIELD, length);
}

static void hide_each(struct shield *shield, const char *at, size_t length, const char *set)
{
	for (size_t i = 0; i < length; i++)
		if (is_in(at[i], set))
			hide(shield, at + i, 1);
}

/* The length of a line's run of three or more backticks or tildes, or 0. */
static size_t fence_length(const char *line)
{
	size_t length = strspn(line, *line == '~' ? "~" : "`");
	return length >= 3 && (*line == '~' || line[length + strcspn(line + length, "`\n")] != '`')
	           ? length
	           : 0;
}

/* How many columns the line under a table's head gives it, or 0 for any other line. */
static size_t columns_ruled(const char *line)
{
	size_t columns = 0;
	bool piped = *line == '|';
	for (const char *at = line + piped; *(at += strspn(at, " \t")) != '\n' && *at; columns++) {
		at += *at == ':';
		if (*at != '-')
			return 0;
		at += strspn(at, "-");
		at += *at == ':';
		at += strspn(at, " \t");
		if (*at && !is_in(*at, "|\n"))
			return 0;
		piped |= *at == '|';
		at += *at == '|';
	}
	return piped ? columns : 0;
}

/* md4c 0.4 wants three dashes to a column. */
static void add_rule(struct buf *source, const char *at, const char *end)
{
	for (size_t dashes = 0; at < end; at++) {
		dashes = *at == '-' ? dashes + 1 : 0;
		buf_add(source, at, 1);
		if (dashes && dashes < 3 && at[1] != '-')
			buf_add(source, "--", 3 - dashes);
	}
}

char *shield_source(const char *markdown)
{
	struct buf source = {0};
	const char *fence = NULL, *above = "\n";
	size_t fence_size = 0;
	for (const char *line = markdown, *next; *line; above = line, line = next) {
		const char *start = line + strspn(line, " \t");
		size_t run = fence_length(start);
		next = next_line(line);
		if (run && (!fence || (*fence == *start && run >= fence_size))) {
			fence = fence ? NULL : start;
			fence_size = run;
		}
		if (!fence && *line == '|' && !is_in(*above, "|\n") && columns_ruled(next))
			buf_puts(&source, "\n");
		if (!fence && start - line < 4 && columns_ruled(start) &&
		    memchr(above, '|', strcspn(above, "\n")))
			add_rule(&source, line, next);
		else
			buf_add(&source, line, (size_t)(next - line));
	}
	buf_puts(&source, "\n");
	return buf_take(&source);
}

static size_t item_mark_length(const char *at)
{
	size_t digits = strspn(at, TEXT_DIGITS);
	bool marked = digits ? digits <= 9 && is_in(at[digits], ".)") : is_in(*at, "-+*");
	return marked && is_in(at[digits + 1], " \t\n") ? digits + 1 : 0;
}

/* Returns where the line's own text starts, after its quote and list marks. */
static const char *shield_nesting(struct shield *shield, const char *line)
{
	const char *at = line;
	for (size_t depth = 0, length;; depth++, at += length) {
		at += strspn(at, " \t");
		length = *at == '>' ? 1 : item_mark_length(at);
		if (!length)
			return at;
		bool is_text = text_starts(at, ">=") || text_starts(at, ">>> ");
		if (is_text || depth == MOST_NESTING || at - line > MOST_INDENT) {
			hide(shield, at, length);
			return at + length;
		}
	}
}

/* md4c would drop the cells that a row has beyond its table's columns. */
static void shield_row(struct shield *shield, const char *row)
{
	size_t cells = 1;
	for (const char *at = row + (*row == '|'); *at != '\n'; at++) {
		const char *closing = *at == '`' ? at + 1 + strcspn(at + 1, "`\n") : "";
		if (*closing == '`')
			at = closing;
		else if (*at == '|' && at[-1] != '\\' && cells++ >= shield->columns &&
		         at[1 + strspn(at + 1, " \t")] != '\n')
			hide(shield, at, 1);
	}
}

/* As in **bold**text. */
static bool closes_a_word(const struct shield *shield, const char *stars)
{
	const char *word = stars;
	while (text_is_alnum(before(shield, word)))
		word--;
	return word < stars && word - shield->source >= 2 && text_starts(word - 2, "**") &&
	       is_in(before(shield, word - 2), " \t\n");
}

/*
 * Markdown takes no ** between punctuation and a letter, and Chinese and Japanese put no space
 * there. So a neighbour that is not ASCII passes for one of the same kind as the other neighbour.
 */
static void even_neighbours(struct shield *shield, const char *stars)
{
	char *copy = shield->copy + (stars - shield->source);
	unsigned char previous = (unsigned char)before(shield, stars);
	char letter[5] = "";
	uint32_t next = 0;
	size_t size = utf8_decode(stars + 2, strnlen(stars + 2, 4), &next);
	/* Before these a closing mark works as it is, and any other masks a name. */
	if (strstr("，。、；：！？）」", memcpy(letter, stars + 2, size)))
		return;
	char guise = text_is_alnum((char)previous) || text_is_alnum(stars[2]) ? '0' : SHIELD;
	if (next >= 128)
		memset(copy + 2, guise, size);
	for (bool more = previous >= 128; more; *--copy = guise)
		more = (*--stars & 0xC0) == 0x80;
}

/* As in 2*3*4, 2**n, *.c, count(*), a path or a C comment. */
static bool stars_are_text(char previous, const char *stars, size_t count)
{
	const char *next = stars + count;
	if (count > 1)
		return (text_is_alnum(previous) && text_is_alnum(*next)) ||
		       (previous == '/' && *next == '/') || (text_starts(next, "/*") && next[2] != '*');
	if (previous == '/' || *next == '/' || (*next == '.' && text_is_alnum(next[1])))
		return true;
	if (is_in(previous, "([\"'") && is_in(*next, ")]\"'"))
		return true;
	return (text_is_alnum(previous) || is_in(previous, ".)]=")) &&
	       (text_is_alnum(*next) || *next == '(');
}

/* As in __init__, self._x_ or _name_.py. Returns the length of the name. */
static size_t shield_name(struct shield *shield, const char *name)
{
	size_t length = 0;
	while (name[length] == '_' || text_is_alnum(name[length]))
		length++;
	const char *next = name + length;
	bool lettered = strspn(name, "_") < length;
	bool doubled = lettered && text_starts(name, "__") && text_starts(next - 2, "__");
	bool attached = is_in(before(shield, name), "/.\\") || is_in(*next, "(/") ||
	                (*next == '.' && text_is_alnum(next[1]));
	if (doubled || (lettered && attached))
		hide_each(shield, name, length, "_");
	return length;
}

/* An odd run of backslashes before a letter is no escape, so the word is a path or a pattern. */
static void shield_word(struct shield *shield, const char *word, size_t length)
{
	const char *address = NULL;
	bool verbatim = false;
	for (size_t i = 0, slashes = 0; i < length; i++) {
		verbatim |= slashes % 2 && text_is_alnum(word[i]);
		slashes = word[i] == '\\' ? slashes + 1 : 0;
		if (!address && word[i] == ':' && text_starts(word + i, "://"))
			address = word + i;
	}
	if (verbatim || address)
		hide_each(shield, word, length, "\\");
	if (address) /* but for a last one, which may end an emphasis */
		hide_each(shield, address, (size_t)(word + length - 1 - address), "_");
}

/* Returns how many bytes it has dealt with. */
static size_t shield_mark(struct shield *shield, const char *at)
{
	char previous = before(shield, at);
	size_t length = 1;
	bool is_text = false;
	switch (*at) {
	case '<': /* HTML, and <std::vector> as a link */
	case '&':
		hide(shield, at, 1);
		return 1;
	case ':': /* a link's definition would vanish */
		hide(shield, at, previous == ']');
		return 1;
	case '\\':
		hide(shield, at, at[1] == '\n');
		return 1 + is_in(at[1], "\\*_~[]");
	case '*':
		length = strspn(at, "*");
		is_text =
		    stars_are_text(previous, at, length) && !(length == 2 && closes_a_word(shield, at));
		if (length == 2)
			even_neighbours(shield, at);
		break;
	case '~':
		length = strspn(at, "~");
		is_text = length == 1;
		break;
	case '_':
		length = strspn(at, "_");
		break;
	case '[': /* table[i](x) */
		is_text = text_is_alnum(previous) || is_in(previous, "])");
		break;
	case ']':
		break;
	default:
		return 1;
	}
	bool is_block_mark = (*at == '~' && length > 2) ||
	                     (is_in(previous, " \t\n") && is_in(at[length], " \t\n") && *at != '[');
	if (is_text || (!is_block_mark && ++shield->marks > MOST_MARKS))
		hide(shield, at, length);
	return length;
}

static void shield_text(struct shield *shield, const char *text)
{
	for (const char *at = text; *at != '\n';) {
		size_t length = strcspn(at, " \t\n");
		shield_word(shield, at, length);
		at += length + strspn(at + length, " \t");
	}
	for (const char *at = text; *(at += strcspn(at, "_\n")) == '_';)
		at += text_is_alnum(before(shield, at)) ? strspn(at, "_") : shield_name(shield, at);
	for (const char *at = text; *(at += strcspn(at, "<&:\\*~_[]\n")) != '\n';)
		at += shield_mark(shield, at);
}

/* Only where no paragraph can go on. True too for each row of what is surely a table. */
static bool begins_block(struct shield *shield, const char *line, const char *text)
{
	size_t mark = item_mark_length(line), hashes = strspn(line, "#");
	bool interrupts = mark == 1 || (mark == 2 && *line == '1') || shield->listing;
	if (mark && interrupts && *text != '\n')
		return shield->listing = true;
	if (shield->in_table && *line == '|')
		return true;
	shield->in_table = false;
	if (line[strspn(line, " \t")] != '\n' && !fence_length(line) &&
	    !(hashes && hashes <= 6 && line[hashes] == ' '))
		return false;
	shield->listing = false;
	return true;
}

char *shield_copy(const char *source)
{
	struct shield shield = {.source = source, .copy = xstrdup(source)};
	const char *above = "\n";
	bool above_is_first = false, is_first = true;
	for (const char *line = source; *line; line = next_line(line)) {
		const char *text = shield_nesting(&shield, line);
		size_t columns = shield.columns ? 0 : columns_ruled(text);
		bool begins = begins_block(&shield, line, text);
		if (begins)
			shield.marks = 0;
		if (columns_ruled(text) > MOST_COLUMNS) {
			hide_each(&shield, text, strcspn(text, "\n"), "|");
		} else if (columns) {
			shield.columns = columns;
			shield.in_table = above_is_first && *above == '|' && *line == '|';
			shield_row(&shield, above);
		} else if (*text == '\n') {
			shield.columns = 0;
		} else if (shield.columns) {
			shield_row(&shield, text);
		}
		shield_text(&shield, text);
		above = text;
		above_is_first = is_first;
		is_first = *line == '\n' || (begins && *line == '#');
	}
	return shield.copy;
}
