#include "check.h"

#include "base/file/file.h"
#include "store/record/attachment.h"
#include "store/settings/home.h"

#include <errno.h>

#define STAGE(bytes, name) attachment_from_bytes(bytes, sizeof(bytes) - 1, name)

TEST(any_name_becomes_one_plain_component)
{
	const char *const names[][2] = {
	    {"../../x", "x"}, {"C:\\dir\\a.txt", "a.txt"}, {"..", "file"}, {"dir/", "file"},
	    {"-rf", "rf"},    {"a\nb.c", "a b.c"},         {NULL, "file"}};
	for (size_t i = 0; i < COUNT(names); i++) {
		autojson cJSON *file = STAGE("x", names[i][0]);
		assert_string_equal(json_text(file, "name"), names[i][1]);
		assert_true(attachment_is_staged(json_text(file, "path")));
	}
}

TEST(the_bytes_give_the_type_and_the_size)
{
	autojson cJSON *jpeg = STAGE("\xFF\xD8\xFF\xE0\0\4ab\xFF\xC2\0\x11\x08\1\0\2\1", "a.txt");
	assert_string_equal(json_text(jpeg, "type"), "image/jpeg");
	assert_int_equal(json_integer(jpeg, "width"), 513);
	assert_int_equal(json_integer(jpeg, "height"), 256);
	autojson cJSON *cut = STAGE("\x89PNG\r\n\x1A\n", "a");
	assert_null(json_get(cut, "width"));
	autojson cJSON *binary = STAGE("a\0b", "a.png");
	assert_string_equal(json_text(binary, "type"), "application/octet-stream");
}

TEST(a_copy_stops_at_its_limit)
{
	autojson cJSON *file = STAGE("12345", "a");
	autojson cJSON *copy = attachment_from_path(json_text(file, "path"), 5);
	assert_int_equal(json_integer(copy, "size"), 5);
	assert_null(attachment_from_path(json_text(file, "path"), 4));
	assert_int_equal(errno, EFBIG);
}

TEST(only_what_is_staged_is_removed)
{
	autojson cJSON *file = STAGE("x", "a");
	const char *const others[] = {"queue/files/../x", "queue/files/x", "queue/files//x",
	                              "queue/files/./x", "queue/x"};
	for (size_t i = 0; i < COUNT(others); i++) {
		autofree char *path = home_path("%s", others[i]);
		attachment_remove(path);
		assert_true(file_exists(json_text(file, "path")));
	}
	attachment_remove(json_text(file, "path"));
	assert_false(file_exists(json_text(file, "path")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(any_name_becomes_one_plain_component),
	    cmocka_unit_test(the_bytes_give_the_type_and_the_size),
	    cmocka_unit_test(a_copy_stops_at_its_limit),
	    cmocka_unit_test(only_what_is_staged_is_removed),
	};
	home_open("test");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
