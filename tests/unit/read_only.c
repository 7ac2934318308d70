#include "check.h"

#include "driver/read_only.h"

TEST(reading_and_searching_are_known)
{
	static const char *const lines[] = {
	    "cat 'a b' \"c;d\" e\\ f",
	    "cd src && ls -la *.c 2>/dev/null; pwd\nwc -l a || true",
	    "rg -n 'a|b>$' --glob '!x' . 2>&1 | sort -rn | uniq -c | head -5",
	    "find . \\( -name '*.c' -o -name '*.h' \\) -print",
	    "sed -n '1,20p;40,$p' file",
	    "git -C api --no-pager log --oneline -5 HEAD~2; git diff --stat",
	    "/bin/bash -lc \"grep \\\"x\\\" f | sed -n '1,5p'\"",
	};
	for (size_t i = 0; i < COUNT(lines); i++)
		if (!command_only_reads(lines[i]))
			fail_msg("refused: %s", lines[i]);
}

TEST(anything_else_may_change_something)
{
	static const char *const lines[] = {
	    "touch a",
	    "cat a; rm a",
	    "cat a & rm a",
	    "cat a\nrm a",
	    "cat a | tee b",
	    "cat a > b",
	    "cat a >/dev/null.txt",
	    "cat a &>b",
	    "cat $(rm a)",
	    "cat \"`rm a`\"",
	    "cat <(rm a)",
	    "cat 'a",
	    "cat a #'\nrm a\n#'",
	    "X=1 cat a",
	    "./cat a",
	    "find . -delete",
	    "find . '-exec' rm '{}' +",
	    "find . -del\\\nete",
	    "sed -i s/a/b/ f",
	    "sed -n 1p -i f",
	    "sed -n 'w b' f",
	    "sed",
	    "sort -ro b a",
	    "sort --out=b a",
	    "uniq a b",
	    "rg --pre rm x",
	    "git",
	    "git -C",
	    "git commit",
	    "git -c core.pager=rm log",
	    "git diff --output=b",
	    "git grep -nOrm x",
	    "/bin/sh -lc 'cat a; rm a'",
	    "/bin/sh script a",
	};
	for (size_t i = 0; i < COUNT(lines); i++)
		if (command_only_reads(lines[i]))
			fail_msg("allowed: %s", lines[i]);
	assert_false(command_only_reads(NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(reading_and_searching_are_known),
	    cmocka_unit_test(anything_else_may_change_something),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
