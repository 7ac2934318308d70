#include "markup/markup.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "check.h"

static const char *const channels[] = {"telegram", "discord", "whatsapp"};

static cJSON *parts_of(const char *channel, const char *markdown, size_t limit)
{
	return markup_parts(&(struct markup){.channel = channel, .markdown = markdown, .limit = limit});
}

/* The texts with "¶" between them, each followed by its entities as " type:offset:length". */
static char *shown(const char *channel, const char *markdown, size_t limit)
{
	autojson cJSON *parts = parts_of(channel, markdown, limit);
	struct buf all = {0};
	json_each (part, parts) {
		buf_puts(&all, json_text(part, "text"));
		json_each (entity, json_get(part, "entities"))
			buf_printf(&all, " %s:%lld:%lld%s%s", json_text(entity, "type"),
			           json_integer(entity, "offset"), json_integer(entity, "length"),
			           json_text(entity, "url"), json_text(entity, "language"));
		buf_puts(&all, part->next ? "¶" : "");
	}
	return buf_take(&all);
}

static char *repeated(const char *start, const char *piece, size_t times, const char *end)
{
	struct buf text = {0};
	buf_puts(&text, start);
	while (times--)
		buf_puts(&text, piece);
	buf_puts(&text, end);
	return buf_take(&text);
}

TEST(what_only_looks_like_markup_stays_as_it_is)
{
	static const char *const texts[] = {
	    "Vec<String> and <b>x</b> and <std::vector>",
	    "a<b && c>d &amp; &#65;",
	    "snake_case_name, __init__.py, __main__, self._x_ and _name_.py",
	    "2*3*4 and 2**3**4 and (a+b)*(c+d)*e",
	    "count(*), sum(*), src/*.c,lib/*.h, **/*.js,**/*.ts, /* so */ f(*args, **kwargs)",
	    "张**，李**。 f(**kwargs) or x**y",
	    "~/a,~/b, ~5 to 10~",
	    "table[i](x) and m[0][1](y)",
	    "C:\\Users\\_me\\.ssh and \\\\server\\share and make \\\nall",
	    "https://example.org/_a_/b~c~?x=1&y=2",
	    "[1]: https://example.org/unused",
	    ">= 5\n>>> print(1)",
	    "key:\n  inner: 1",
	    "1. one\n2. two\n5. five",
	    "```",
	    "#",
	};
	for (size_t i = 0; i < COUNT(texts); i++)
		assert_text(shown("telegram", texts[i], 0), texts[i]);
}

TEST(marks_near_dollars_and_backslashes_still_work)
{
	static const char *const cases[][2] = {
	    {"**$5** or **$10**", "$5 or $10 bold:0:2 bold:6:3"},
	    {"`$a` *b* `c$`", "$a b c$ code:0:2 italic:3:1 code:5:2"},
	    {"**$\\{1\\}$**", "$\\{1\\}$ bold:0:7"},
	    {"> $$\n> - a\n> $$", "$$\n- a\n$$ blockquote:0:9"},
	    {"*see [1]*, **C:\\a\\**", "see [1], C:\\a\\ italic:0:7 bold:9:5"},
	    {"1\\. \\[a\\] \\*b\\* \\$5\n\\- c", "1. [a] *b* $5\n- c"},
	    {"|a|b|\n|-|-|\n|$|x|$|\\d\\|y|", "a     | b\n------+------\n$|x|$ | \\d\\|y pre:0:37"},
	};
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_text(shown("telegram", cases[i][0], 0), cases[i][1]);
}

TEST(bold_may_touch_the_words_around_it)
{
	assert_text(shown("telegram", "**bold**text", 0), "boldtext bold:0:4");
	assert_text(shown("telegram", "**注意：**先备份", 0), "注意：先备份 bold:0:3");
	assert_text(shown("telegram", "これは**「大事」**です", 0), "これは「大事」です bold:3:4");
	assert_text(shown("telegram", "约**50%**的", 0), "约50%的 bold:1:3");
	assert_text(shown("telegram", "API**「甲」**v2", 0), "API「甲」v2 bold:3:3");
}

TEST(each_platform_gets_its_own_marks)
{
	static const char *const cases[][1 + COUNT(channels)] = {
	    {"# 😀 Hi", "😀 Hi bold:0:5", "**😀 Hi**", "*😀 Hi*"},
	    {"**a _b_ `c`** ~~d~~", "a b c d bold:0:3 italic:2:1 code:4:1 strikethrough:6:1",
	     "**a *b* `c`** ~~d~~", "*a _b_ `c`* ~d~"},
	    {"[a](https://b.c/d)", "a text_link:0:1https://b.c/d", "[a](<https://b.c/d>)",
	     "a (https://b.c/d)"},
	    {"[a](src/b.c) [c](http://localhost)", "a (src/b.c) c (http://localhost)",
	     "a (src/b.c) c (http://localhost)", "a (src/b.c) c (http://localhost)"},
	    {"```c\n  x;\n\ny;\n```", "  x;\n\ny; pre:0:8c", "```c\n  x;\n\ny;\n```",
	     "```\n  x;\n\ny;\n```"},
	    {"```\na:\n\tb\n```", "a:\n    b pre:0:8", "```\na:\n\tb\n```", "```\na:\n\tb\n```"},
	    {"> a\n> b\n\nc", "a\nb\n\nc blockquote:0:3", "> a\n> b\n\nc", "> a\n> b\n\nc"},
	    {"- a\n  - b\n- [x] c", "• a\n   ◦ b\n☑ c", "• a\n   ◦ b\n☑ c", "- a\n   ◦ b\n☑ c"},
	    {"__init__.py, 2*3*4 <@1> ||x||\n\\# a", "__init__.py, 2*3*4 <@1> ||x||\n# a",
	     "\\_\\_init\\_\\_.py, 2\\*3\\*4 \\<@1> \\|\\|x\\|\\|\n\\# a",
	     "`__init__.py`, 2*3*4 <@1> ||x||\n# a"},
	};
	for (size_t i = 0; i < COUNT(cases); i++)
		for (size_t j = 0; j < COUNT(channels); j++)
			assert_text(shown(channels[j], cases[i][0], 0), cases[i][j + 1]);
}

TEST(a_table_is_aligned_or_else_listed)
{
	assert_text(shown("discord", "Sizes:\n| a | n |\n|-|-:|\n| 日本 | 1 |\n| b | 20 | extra |", 0),
	            "Sizes:\n\n```\na    |          n\n-----+-----------\n日本 |          1\n"
	            "b    | 20 | extra\n```");
	autofree char *wide = repeated("|k|v|\n|---|---|\n|a|b|\n|c|", "x", 80, "|");
	autofree char *listed = repeated("**k**: a\n**v**: b\n\n**k**: c\n**v**: ", "x", 80, "");
	assert_text(shown("discord", wide, 0), listed);
}

TEST(parts_end_at_the_best_boundary_and_carry_their_styles)
{
	assert_text(shown("telegram", "aaaa bbbb cc\n\ndd\nee ff gg hh", 20),
	            "aaaa bbbb cc¶dd\nee ff gg hh");
	assert_text(shown("telegram", "aaaa bbbb cccc\ndd ee ff", 20), "aaaa bbbb cccc¶dd ee ff");
	assert_text(shown("discord", "**aaaa bbbb cccc**", 14), "**aaaa bbbb**¶**cccc**");
	assert_text(shown("discord", "```c\naaaa\nbbbb\n cccc", 20),
	            "```c\naaaa\nbbbb\n```¶```c\n cccc\n```");
	assert_text(shown("telegram", "aaaaaaaaaaaaaaaa👩‍💻", 19),
	            "aaaaaaaaaaaaaaaa¶👩‍💻");
}

TEST(each_platform_counts_in_its_own_unit)
{
	autofree char *faces = repeated("a", "😀", 5000, "");
	autojson cJSON *telegram = parts_of("telegram", faces, 0);
	autojson cJSON *discord = parts_of("discord", faces, 0);
	assert_int_equal(strlen(json_text(telegram->child, "text")), 1 + 4 * 2047);
	assert_int_equal(strlen(json_text(discord->child, "text")), 1 + 4 * 1999);
}

TEST(a_language_that_would_not_fit_leaves_the_fence_bare)
{
	autofree char *opening = repeated("```", "z", 1900, "\n");
	autofree char *block = repeated(opening, "some code\n", 500, "");
	autojson cJSON *parts = parts_of("discord", block, 0);
	assert_int_equal(cJSON_GetArraySize(parts), 4);
	for (const cJSON *part = parts->child->next; part; part = part->next) {
		assert_true(text_starts(json_text(part, "text"), "```\nsome code\n"));
		assert_true(text_ends(json_text(part, "text"), "some code\n```"));
	}
}

TEST(a_preview_is_the_end_of_the_text_and_the_tool)
{
	autofree char *text = repeated("```\n", "line\n", 900, "last");
	autojson cJSON *part =
	    markup_preview(&(struct markup){.channel = "discord", .markdown = text, .footer = "ls *"});
	assert_true(text_starts(json_text(part, "text"), "```\nline\n"));
	assert_true(text_ends(json_text(part, "text"), "last\n```\n\n*ls \\**"));
	assert_in_range(strlen(json_text(part, "text")), 1400, 2000);
	assert_null(markup_preview(&(struct markup){.channel = "discord", .markdown = " "}));
}

static uint64_t dice;

static size_t roll(size_t sides)
{
	dice = dice * 6364136223846793005U + 1442695040888963407U;
	return (size_t)(dice >> 33) % sides;
}

/* Its words are capitals and emoji, which no mark, address or language holds. */
static char *random_markdown(size_t pieces)
{
	/* clang-format off */
	static const char *const marks[] = {
	    " ", " ", " ", " ", "\n", "\n", "\n\n", "\t", "    ", "\r\n", "*", "**", "***", "_", "__", "~",
	    "~~", "`", "``", "\n```\n", "\n```c\n", "\n~~~\n", "\n> ", "> ", "\n- ", "\n  - ", "\n1. ",
	    "\n- [ ] ", "\n## ", "\n---\n", "\n===\n", "|", " | ", "\n|-|:-:|\n", "[", "]", " [", "![", "(",
	    ")", "](https://a.b/c)", "](a/b \"t\")", "]: ", "<", ">", "&lt;", "\\", "\"", "https://a.b/",
	    "\x1b", "é", "$", "$$", "\\[", "\\]", "\n@@ -1 +1 @@\n",
	};
	/* clang-format on */
	struct buf text = {0};
	while (pieces--) {
		char letter = (char)('A' + roll(23));
		if (roll(5) > 1)
			buf_puts(&text, marks[roll(COUNT(marks))]);
		else if (roll(8))
			buf_printf(&text, "%s%cZ", roll(2) ? " " : "", letter);
		else
			buf_puts(&text, "😀");
	}
	return buf_take(&text);
}

/* A table may repeat its head, so this counts rather than compares. */
static void tally(long counts[256], const char *text, long each)
{
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		if ((*at >= 'A' && *at <= 'Z') || *at == 0xF0)
			counts[*at] += each;
}

static bool is_boundary(const char *text, long long units)
{
	return utf16_length(text, utf16_prefix(text, (size_t)units)) == (size_t)units;
}

static long long end_of(const cJSON *entity)
{
	return json_integer(entity, "offset") + json_integer(entity, "length");
}

static bool entities_are_valid(const cJSON *part)
{
	const char *text = json_text(part, "text"), *plain = json_text(part, "plain");
	json_each (entity, json_get(part, "entities")) {
		if (json_integer(entity, "length") <= 0 || !is_boundary(text, end_of(entity)) ||
		    !is_boundary(text, json_integer(entity, "offset")) ||
		    !strstr(plain, json_text(entity, "url")))
			return false;
		for (const cJSON *inner = entity->next;
		     inner && json_integer(inner, "offset") < end_of(entity); inner = inner->next)
			if (end_of(inner) > end_of(entity) || text_in(json_text(entity, "type"), "code pre") ||
			    json_is(inner, "type", json_text(entity, "type")) ||
			    (text_in(json_text(inner, "type"), "code pre") &&
			     !json_is(entity, "type", "blockquote")))
				return false;
	}
	return cJSON_GetArraySize(json_get(part, "entities")) <= 100 &&
	       utf16_length(plain, strlen(plain)) <= 4096;
}

static bool part_is_valid(const cJSON *part, const char *channel, size_t limit)
{
	const char *text = json_text(part, "text");
	autofree char *mended = text_from_bytes(text, strlen(text));
	size_t units = utf16_length(text, strlen(text)), fences = 0;
	for (const char *at = text; text_equal(channel, "discord") && *at; at++)
		units -= (unsigned char)*at >= 0xF0;
	for (const char *at = text; (at = strstr(at, "```")); at += 3)
		fences++;
	return !text_blank(text) && text_equal(text, mended) && units <= limit &&
	       (text_equal(channel, "telegram") ? entities_are_valid(part) : fences % 2 == 0);
}

static void check_properties(const char *markdown, const char *channel, size_t limit)
{
	autojson cJSON *parts = parts_of(channel, markdown, limit);
	long counts[256] = {0};
	tally(counts, markdown, 1);
	json_each (part, parts) {
		if (!part_is_valid(part, channel, limit))
			fail_msg("%s, limit %zu: %.2000s\nfrom: %.2000s", channel, limit, json_print(part),
			         markdown);
		tally(counts, json_text(part, json_get(part, "plain") ? "plain" : "text"), -1);
		json_each (entity, json_get(part, "entities"))
			tally(counts, json_text(entity, "language"), -1);
	}
	bool drops_languages = text_equal(channel, "whatsapp") && strpbrk(markdown, "`~");
	for (size_t i = 0; i < COUNT(counts); i++)
		if (counts[i] > 0 && !(drops_languages && i < 128))
			fail_msg("%s lost byte %zu of: %.2000s", channel, i, markdown);
}

TEST(every_part_is_valid_and_the_parts_hold_all_the_text)
{
	const char *seed = getenv("SEED");
	dice = seed ? strtoull(seed, NULL, 10) : 1;
	for (int round = 0; round < 3000; round++) {
		autofree char *markdown = random_markdown(1 + roll(round % 50 ? 120 : 5000));
		for (size_t i = 0; i < COUNT(channels); i++)
			check_properties(markdown, channels[i], round % 50 ? 100 + roll(100) : 2000);
	}
}

TEST(what_makes_a_parser_slow_or_deep_is_still_shown)
{
	static const char *const cases[][3] = {
	    {"", "*A **A ", ""},
	    {"", "[", "A"},
	    {"", "[ (](", "A"},
	    {"", "[A](<B", ""},
	    {"", "> ", "A"},
	    {"", "- ", "A"},
	    {"", "\\[ ", "A"},
	    {"", "\\[A\\] $A ", ""},
	    {"", "![[]()", "A"},
	    {"", "**A** ", ""},
	    {"A|B\n", "-|", "\nC"},
	    {"```\n", " ", "A"},
	    {"", "[A](https://a.b/c) ", ""},
	};
	for (size_t i = 0; i < COUNT(cases); i++) {
		autofree char *markdown = repeated(cases[i][0], cases[i][1], 20000, cases[i][2]);
		for (size_t j = 0; j < COUNT(channels); j++)
			check_properties(markdown, channels[j], j ? 2000 : 4096);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(what_only_looks_like_markup_stays_as_it_is),
	    cmocka_unit_test(each_platform_gets_its_own_marks),
	    cmocka_unit_test(marks_near_dollars_and_backslashes_still_work),
	    cmocka_unit_test(bold_may_touch_the_words_around_it),
	    cmocka_unit_test(a_table_is_aligned_or_else_listed),
	    cmocka_unit_test(parts_end_at_the_best_boundary_and_carry_their_styles),
	    cmocka_unit_test(each_platform_counts_in_its_own_unit),
	    cmocka_unit_test(a_language_that_would_not_fit_leaves_the_fence_bare),
	    cmocka_unit_test(a_preview_is_the_end_of_the_text_and_the_tool),
	    cmocka_unit_test(every_part_is_valid_and_the_parts_hold_all_the_text),
	    cmocka_unit_test(what_makes_a_parser_slow_or_deep_is_still_shown),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
