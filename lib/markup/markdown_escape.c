#include "markup/markdown_escape.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "markup/verbatim.h"

#define MAX_NESTING 12     /* quote and list markers on one line */
#define MAX_INDENT 100     /* before such a marker */
#define MAX_DELIMITERS 600 /* in one paragraph, item or row, where md4c is quadratic */

struct escaper {
	const char *source;
	char *copy;
	size_t delimiters, columns;
	bool in_list, in_table;
	bool starred; /* an earlier * in this block may have opened an emphasis */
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

static char before(const struct escaper *escaper, const char *at)
{
	return at > escaper->source ? at[-1] : '\n';
}

static void hide(struct escaper *escaper, const char *at, size_t length)
{
	memset(escaper->copy + (at - escaper->source), PLACEHOLDER, length);
}

static void hide_each(struct escaper *escaper, const char *at, size_t length, const char *set)
{
	for (size_t i = 0; i < length; i++)
		if (is_in(at[i], set))
			hide(escaper, at + i, 1);
}

/* The length of a line's run of three or more backticks or tildes, or 0. */
static size_t fence_length(const char *line)
{
	size_t length = strspn(line, *line == '~' ? "~" : "`");
	return length >= 3 && (*line == '~' || line[length + strcspn(line + length, "`\n")] != '`')
	           ? length
	           : 0;
}

/* The number of columns in a ruler, the |---|---| line of a table, or 0 for any other line. */
static size_t ruler_columns(const char *line)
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
static void add_ruler(struct buf *source, const char *at, const char *end)
{
	for (size_t dashes = 0; at < end; at++) {
		dashes = *at == '-' ? dashes + 1 : 0;
		buf_add(source, at, 1);
		if (dashes && dashes < 3 && at[1] != '-')
			buf_add(source, "--", 3 - dashes);
	}
}

char *markdown_normalize(const char *markdown)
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
		if (!fence && *line == '|' && !is_in(*above, "|\n") && ruler_columns(next))
			buf_puts(&source, "\n");
		if (!fence && start - line < 4 && ruler_columns(start) &&
		    memchr(above, '|', strcspn(above, "\n")))
			add_ruler(&source, line, next);
		else
			buf_add(&source, line, (size_t)(next - line));
	}
	buf_puts(&source, "\n");
	return buf_take(&source);
}

static size_t list_marker_length(const char *at)
{
	size_t digits = strspn(at, TEXT_DIGITS);
	bool is_marker = digits ? digits <= 9 && is_in(at[digits], ".)") : is_in(*at, "-+*");
	return is_marker && is_in(at[digits + 1], " \t\n") ? digits + 1 : 0;
}

/* Returns where the line's own text starts, after its quote and list markers. */
static const char *escape_nesting(struct escaper *escaper, const char *line)
{
	const char *at = line;
	for (size_t depth = 0, length;; depth++, at += length) {
		at += strspn(at, " \t");
		length = *at == '>' ? 1 : list_marker_length(at);
		if (!length)
			return at;
		bool is_text = text_starts(at, ">=") || text_starts(at, ">>> ");
		if (is_text || depth == MAX_NESTING || at - line > MAX_INDENT) {
			hide(escaper, at, length);
			return at + length;
		}
	}
}

/* md4c would drop the cells that a row has beyond its table's columns. */
static void escape_row(struct escaper *escaper, const char *row)
{
	size_t cells = 1;
	for (const char *at = row + (*row == '|'); *at != '\n'; at++) {
		const char *closing = *at == '`' ? at + 1 + strcspn(at + 1, "`\n") : "";
		if (*closing == '`')
			at = closing;
		else if (*at == '|' && at[-1] != '\\' && cells++ >= escaper->columns &&
		         at[1 + strspn(at + 1, " \t")] != '\n')
			hide(escaper, at, 1);
	}
}

/* As in **bold**text. */
static bool closes_a_word(const struct escaper *escaper, const char *stars)
{
	const char *word = stars;
	while (text_is_alnum(before(escaper, word)))
		word--;
	return word < stars && word - escaper->source >= 2 && text_starts(word - 2, "**") &&
	       is_in(before(escaper, word - 2), " \t\n");
}

/*
 * Markdown ignores a ** between punctuation and a letter, which is common in Chinese and Japanese,
 * as they have no spaces. So replace each non-ASCII neighbour of the ** with ASCII: with a digit if
 * the other neighbour is a letter or digit, and otherwise with punctuation.
 */
static void mask_non_ascii_neighbours(struct escaper *escaper, const char *stars)
{
	char *copy = escaper->copy + (stars - escaper->source);
	unsigned char previous = (unsigned char)before(escaper, stars);
	char letter[5] = "";
	uint32_t next = 0;
	size_t size = utf8_decode(stars + 2, strnlen(stars + 2, 4), &next);
	/* Before this punctuation a closing ** already works, and any other ** is meant as text. */
	if (strstr("，。、；：！？）」", memcpy(letter, stars + 2, size)))
		return;
	char substitute = text_is_alnum((char)previous) || text_is_alnum(stars[2]) ? '0' : PLACEHOLDER;
	if (next >= 128)
		memset(copy + 2, substitute, size);
	for (bool more = previous >= 128; more; *--copy = substitute)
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
static size_t escape_identifier(struct escaper *escaper, const char *name)
{
	size_t length = 0;
	while (name[length] == '_' || text_is_alnum(name[length]))
		length++;
	const char *next = name + length;
	bool has_letters = strspn(name, "_") < length;
	bool doubled = has_letters && text_starts(name, "__") && text_starts(next - 2, "__");
	bool attached = is_in(before(escaper, name), "/.\\") || is_in(*next, "(/") ||
	                (*next == '.' && text_is_alnum(next[1]));
	if (doubled || (has_letters && attached))
		hide_each(escaper, name, length, "_");
	return length;
}

/* Whether Markdown would have a use for the character at `at`, which follows a backslash. */
static bool needs_backslash(const struct escaper *escaper, const char *at)
{
	char previous = before(escaper, at - 1);
	bool ends_word = is_in(at[1], " \t\n");
	return is_in(*at, "\\*~[]`#<>") || (*at == '_' && at[1] != '(') ||
	       (*at == '|' && escaper->columns) || (*at == '$' && is_in(at[1], TEXT_DIGITS)) ||
	       (is_in(*at, "-+") && is_in(previous, " \t\n") && ends_word) ||
	       (is_in(*at, ".)") && is_in(previous, TEXT_DIGITS) && ends_word);
}

/* Whether the word has two stars and a slash, and later a slash and two stars. */
static bool is_glob(const char *word, size_t length)
{
	const char *opening = memmem(word, length, "**/", 3);
	return opening && memmem(opening + 3, length - (size_t)(opening + 3 - word), "/**", 3);
}

/* A word with a needless backslash is a path or a pattern, and keeps all that it has. */
static void escape_word(struct escaper *escaper, const char *word, size_t length)
{
	const char *url = NULL;
	bool verbatim = false;
	for (size_t i = 0, slashes = 0; i < length; i++) {
		verbatim |= slashes % 2 && !needs_backslash(escaper, word + i);
		slashes = word[i] == '\\' ? slashes + 1 : 0;
		if (!url && word[i] == ':' && text_starts(word + i, "://"))
			url = word + i;
	}
	if (verbatim || url)
		hide_each(escaper, word, length, "\\");
	if (is_glob(word, length))
		hide_each(escaper, word, length, "*");
	if (!url)
		return;
	/* Marks at its end may close an emphasis. */
	const char *end = word + length;
	hide_each(escaper, url, (size_t)(end - 1 - url), "_");
	while (end > url && !text_is_alnum(end[-1]))
		end--;
	for (const char *at = url; at < end; at++)
		hide(escaper, at, *at == '*' && at[-1] != '*' && at[1] != '*');
}

/* As in [text](<a path with spaces>). */
static bool opens_address(const struct escaper *escaper, const char *at)
{
	return before(escaper, at) == '(' && before(escaper, at - 1) == ']' &&
	       text_starts(at + 1 + strcspn(at + 1, "<>\n"), ">)");
}

/* Hides the *, _, [ or the like at `at` if it is meant as text. Returns the bytes to skip. */
static size_t escape_delimiter(struct escaper *escaper, const char *at)
{
	char previous = before(escaper, at);
	size_t length = 1;
	bool is_text = false;
	switch (*at) {
	case '<': /* HTML, and <std::vector> as a link */
		hide(escaper, at, !opens_address(escaper, at));
		return 1;
	case '&':
		hide(escaper, at, 1);
		return 1;
	case ':': /* md4c would drop [name]: as a link definition */
		hide(escaper, at, previous == ']');
		return 1;
	case '\\':
		hide(escaper, at, at[1] == '\n');
		if (escaper->copy[at - escaper->source] == PLACEHOLDER && is_in(at[1], "*_~[]|"))
			hide(escaper, at + 1, at[1] != at[2]); /* but a ** may close a bold path */
		return 1 + is_in(at[1], "\\*_~[]");
	case '*':
		length = strspn(at, "*");
		is_text =
		    stars_are_text(previous, at, length) && !(length == 2 && closes_a_word(escaper, at));
		if (length == 1) { /* as in .* or [a-z]*, unless it has something to close */
			is_text |= is_in(previous, ".)]") && !escaper->starred;
			escaper->starred |= !is_text && !is_in(at[1], " \t\n");
		}
		if (length == 2)
			mask_non_ascii_neighbours(escaper, at);
		break;
	case '~':
		length = strspn(at, "~");
		is_text = length == 1;
		break;
	case '_':
		length = strspn(at, "_");
		break;
	case '[': /* table[i](x), but not one of a row of badges */
		is_text = (text_is_alnum(previous) || is_in(previous, "])")) && !text_starts(at, "[![");
		break;
	case ']':
		break;
	default:
		return 1;
	}
	bool is_block_marker = (*at == '~' && length > 2) ||
	                       (is_in(previous, " \t\n") && is_in(at[length], " \t\n") && *at != '[');
	if (is_text || (!is_block_marker && ++escaper->delimiters > MAX_DELIMITERS))
		hide(escaper, at, length);
	return length;
}

static void escape_text(struct escaper *escaper, const char *text)
{
	for (const char *at = text; *at != '\n';) {
		size_t length = strcspn(at, " \t\n");
		escape_word(escaper, at, length);
		at += length + strspn(at + length, " \t");
	}
	for (const char *at = text; *(at += strcspn(at, "_\n")) == '_';)
		at += text_is_alnum(before(escaper, at)) ? strspn(at, "_") : escape_identifier(escaper, at);
	for (const char *at = text; *(at += strcspn(at, "<&:\\*~_[]\n")) != '\n';)
		at += escape_delimiter(escaper, at);
}

/* True if this line cannot continue a paragraph, so that the count of delimiters restarts. */
static bool begins_block(struct escaper *escaper, const char *line, const char *text)
{
	size_t marker = list_marker_length(line), hashes = strspn(line, "#");
	bool interrupts = marker == 1 || (marker == 2 && *line == '1') || escaper->in_list;
	if (marker && interrupts && *text != '\n')
		return escaper->in_list = true;
	if (escaper->in_table && *line == '|')
		return true;
	escaper->in_table = false;
	if (line[strspn(line, " \t")] != '\n' && !fence_length(line) &&
	    !(hashes && hashes <= 6 && line[hashes] == ' '))
		return false;
	escaper->in_list = false;
	return true;
}

char *markdown_escape(const char *normalized)
{
	autofree char *source = verbatim_hide(normalized);
	struct escaper escaper = {.source = source, .copy = xstrdup(source)};
	const char *above = "\n";
	bool above_is_first = false, is_first = true;
	for (const char *line = source; *line; line = next_line(line)) {
		const char *text = escape_nesting(&escaper, line);
		size_t columns = escaper.columns ? 0 : ruler_columns(text);
		bool begins = begins_block(&escaper, line, text);
		if (begins) {
			escaper.delimiters = 0;
			escaper.starred = false;
		}
		if (ruler_columns(text) > MAX_COLUMNS) {
			hide_each(&escaper, text, strcspn(text, "\n"), "|");
		} else if (columns) {
			escaper.columns = columns;
			escaper.in_table = above_is_first && *above == '|' && *line == '|';
			escape_row(&escaper, above);
		} else if (*text == '\n') {
			escaper.columns = 0;
		} else if (escaper.columns) {
			escape_row(&escaper, text);
		}
		escape_text(&escaper, text);
		above = text;
		above_is_first = is_first;
		is_first = *line == '\n' || (begins && *line == '#');
	}
	return escaper.copy;
}
