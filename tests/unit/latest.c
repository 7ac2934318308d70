#include "check.h"

#include "base/file/file.h"
#include "base/file/latest.h"
#include "store/settings/home.h"

#include <sys/stat.h>

static char *last(const char *path, int count)
{
	autojson cJSON *objects = latest_read(path, count);
	return json_print(objects);
}

TEST(the_last_few_stay_and_the_file_stays_small)
{
	autofree char *path = home_path("new/directory/few");
	assert_text(last(path, 3), "[]");
	for (int n = 0; n < 300; n++) {
		autofree char *json = format("{\"n\": %1000d}", n);
		assert_true(latest_add(path, json, 3));
		if (n < 2)
			continue;
		autofree char *expected = format("[{\"n\":%d},{\"n\":%d},{\"n\":%d}]", n - 2, n - 1, n);
		assert_text(last(path, 3), expected);
	}
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	assert_true(status.st_size < 100000);
}

TEST(a_line_that_a_crash_cut_short_spoils_no_other)
{
	static const char left[] = "{\"n\":1}\n{\"n\":\0\0";
	autofree char *path = home_path("cut");
	assert_true(file_create(path, left, sizeof left - 1, FILE_UNSYNCED));
	assert_text(last(path, 1), "[{\"n\":1}]");
	assert_true(latest_add(path, "{\"n\":3}", 5));
	assert_text(last(path, 5), "[{\"n\":1},{\"n\":3}]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_last_few_stay_and_the_file_stays_small),
	    cmocka_unit_test(a_line_that_a_crash_cut_short_spoils_no_other),
	};
	home_open("test");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
