#include "markup/verbatim.h"

#include "base/text/text.h"
#include "markup/markdown_escape.h"

#define MARKS "\\*_~`[]|#=+-.)>"

/* Each of these returns the length of what starts at `at`, or 0 if it is something else. */

static size_t diff_length(const char *at)
{
	const char *second = at + strcspn(at, "\n");
	if (!text_starts(at, "@@ -") && !(text_starts(at, "--- ") && text_starts(second, "\n+++ ")))
		return 0;
	const char *end = second;
	while (*end && end[1] && strchr(" +-@\\", end[1]))
		end += 1 + strcspn(end + 1, "\n");
	return (size_t)(end - at);
}

/* A formula holds no code and no blank line. Stopping at another opener keeps the time linear. */
static size_t formula_length(const char *at, const char *opener, const char *closer, bool one_line)
{
	for (const char *end = at + strlen(opener); *end; end++) {
		if (text_starts(end, closer))
			return (size_t)(end - at) + strlen(closer);
		if (*end == '`' || text_starts(end, "~~~") || text_starts(end, opener) ||
		    (*end == '\n' && (one_line || end[1 + strspn(end + 1, " \t")] == '\n')))
			break;
		end += *end == '\\' && end[1] && strchr("\\$", end[1]);
	}
	return 0;
}

/* Not as in "$5 or $10", or "$HOME/$name". */
static size_t dollars_length(const char *at, char previous)
{
	if (text_starts(at, "$$"))
		return formula_length(at, "$$", "$$", false);
	if (text_is_alnum(previous) || strchr(TEXT_SPACE, at[1]))
		return 0;
	size_t length = formula_length(at, "$", "$", true);
	return length && !strchr(TEXT_SPACE, at[length - 2]) && !text_is_alnum(at[length]) ? length : 0;
}

/* Not as in \[optional\], where the brackets are only escaped. */
static size_t brackets_length(const char *at)
{
	size_t length = formula_length(at, "\\[", "\\]", false);
	return length && (strchr(TEXT_SPACE, at[2]) || strcspn(at + 2, "\\^_=") < length - 4) ? length
	                                                                                      : 0;
}

static size_t verbatim_length(const char *at, char previous)
{
	if (*at == '$')
		return dollars_length(at, previous);
	if (text_starts(at, "\\("))
		return formula_length(at, "\\(", "\\)", true);
	if (text_starts(at, "\\begin{"))
		return formula_length(at, "\\begin{", "\\end{", false);
	if (text_starts(at, "\\["))
		return brackets_length(at);
	return previous == '\n' ? diff_length(at) : 0;
}

char *verbatim_hide(const char *source)
{
	char *copy = xstrdup(source), previous = '\n';
	bool quoted = false;
	for (size_t i = 0, end = 0; source[i]; previous = source[i++]) {
		if (i >= end && previous == '\n')
			quoted = source[i + strspn(source + i, " \t")] == '>';
		if (i >= end && previous != '\\')
			end = i + verbatim_length(source + i, previous);
		if (i < end && strchr(MARKS, source[i]) && !(quoted && source[i] == '>'))
			copy[i] = PLACEHOLDER;
	}
	return copy;
}
