#include "driver/read_only.h"

#include "base/file/path.h"
#include "base/text/text.h"

#include <fnmatch.h>

#define PLAIN_READERS                                                                              \
	"basename cat cd cmp column comm cut df diff dirname du echo egrep fgrep grep head jq ls nl "  \
	"od pwd readlink realpath stat tac tail tr true wc which"
#define GIT_READERS                                                                                \
	"blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse "        \
	"shortlog show status"

/* Programs that only read, unless an argument matches. Long options may be abbreviated. */
static const struct {
	const char *program, *unless;
} readers[] = {
    {"find", "-delete -exec* -ok* -fprint* -fls"}, {"git", "--ou* --op* --ext* -O* -[!-]*O*"},
    {"rg", "--pre --pre=* --hostname-bin*"},       {"sed", "-[!n]* -n?*"},
    {"sort", "--o* --co* -o* -[!-]*o*"},           {"uniq", "[!-]* - --"},
};

bool read_only(void)
{
	return getenv("CLAW_READ_ONLY");
}

static bool any_matches(char *const *words, const char *patterns)
{
	autostrings struct strings each = {0};
	strings_split(&each, patterns, " ");
	for (; *words; words++)
		for (size_t i = 0; i < each.count; i++)
			if (fnmatch(each.items[i], *words, 0) == 0)
				return true;
	return false;
}

static bool git_only_reads(char *const *arguments)
{
	while (text_equal(*arguments, "--no-pager") || (text_equal(*arguments, "-C") && arguments[1]))
		arguments += text_equal(*arguments, "-C") ? 2 : 1;
	return *arguments && text_in(*arguments, GIT_READERS);
}

/* Only the form "sed -n 10,20p FILE", as a script can write files and run commands. */
static bool sed_only_prints(char *const *arguments)
{
	return text_equal(arguments[0], "-n") && arguments[1] &&
	       !arguments[1][strspn(arguments[1], TEXT_DIGITS ",$p; ")];
}

static bool program_only_reads(const struct strings *words)
{
	if (!words->count)
		return true;
	const char *program = words->items[0];
	char *const *arguments = words->items + 1;
	if (words->count == 3 && *program == '/' && text_in(path_base(program), "sh bash dash zsh"))
		return text_in(arguments[0], "-c -lc") && command_only_reads(arguments[1]);
	if ((text_equal(program, "git") && !git_only_reads(arguments)) ||
	    (text_equal(program, "sed") && !sed_only_prints(arguments)))
		return false;
	for (size_t i = 0; i < COUNT(readers); i++)
		if (text_equal(program, readers[i].program))
			return !any_matches(arguments, readers[i].unless);
	return text_in(program, PLAIN_READERS);
}

/* Takes off the quotes. Returns the word's end, or NULL if the shell would do more than that. */
static const char *read_word(const char *at, struct buf *word)
{
	char quote = 0;
	for (; *at && (quote || !strchr(" \t\n;|&", *at)); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = (char)(quote ? 0 : *at);
			continue;
		}
		if (quote != '\'' && (strchr(quote ? "$`" : "$`<>(){}#", *at) || text_starts(at, "\\\n")))
			return NULL;
		if (quote != '\'' && *at == '\\' && at[1] && (!quote || strchr("$`\"\\", at[1])))
			at++;
		buf_add(word, at, 1);
	}
	return quote ? NULL : at;
}

static size_t harmless_redirection(const char *at)
{
	static const char *const forms[] = {"2>&1", "2>/dev/null", ">/dev/null"};
	for (size_t i = 0; i < COUNT(forms); i++)
		if (text_starts(at, forms[i]) && strchr(" \t\n;|&", at[strlen(forms[i])]))
			return strlen(forms[i]);
	return 0;
}

bool command_only_reads(const char *line)
{
	autostrings struct strings words = {0};
	while (line && *(line += strspn(line, " \t"))) {
		if (harmless_redirection(line)) {
			line += harmless_redirection(line);
		} else if (strchr("\n;|&", *line)) {
			if (!program_only_reads(&words))
				return false;
			strings_free(&words);
			line++;
		} else {
			autobuf struct buf word = {0};
			line = read_word(line, &word);
			strings_add(&words, buf_text(&word));
		}
	}
	return line && program_only_reads(&words);
}
