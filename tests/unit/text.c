#include "check.h"

#include "base/text/json.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

#define BAD UTF8_REPLACEMENT

static char *reprinted(const char *json)
{
	autojson cJSON *value = json_parse(json, strlen(json), NULL);
	return value ? json_print(value) : NULL;
}

TEST(bad_bytes_become_replacements)
{
	const char bytes[] = UTF8_BOM "a\xC0\x80"
	                              "b\xED\xA0\x80\0é\xF0\x9F";
	assert_text(text_from_bytes(bytes, sizeof bytes - 1),
	            "a" BAD BAD "b" BAD BAD BAD BAD "é" BAD BAD);
}

TEST(a_prefix_never_splits_a_pair)
{
	assert_int_equal(utf16_prefix("a😀b", 2), 1);
	assert_int_equal(utf16_prefix("a😀b", 3), 5);
	assert_int_equal(utf16_length("a😀é", 7), 4);
	assert_text(text_clip("😀😀😀", 5), "😀😀…");
}

TEST(controls_do_not_reach_a_terminal)
{
	assert_text(text_for_terminal("a\033[2J\r\n\xC2\x9B\t"), "a" BAD "[2J\n" BAD "\t");
	assert_text(text_one_line("a\nb"), "a b");
}

TEST(any_id_is_one_file_name)
{
	assert_text(text_file_name("../a b%"), "%2E.%2Fa%20b%25");
}

TEST(a_code_block_outlasts_the_fences_in_it)
{
	assert_text(text_code_block("a\n````\nb"), "`````\na\n````\nb\n`````");
}

TEST(what_would_trip_cjson_is_mended)
{
	assert_text(reprinted("[\"a\\u0000b\\ud83dc\\ud83d\\ude00\\\\u0000\"]"),
	            "[\"a" BAD "b" BAD "c😀\\\\u0000\"]");
	assert_text(reprinted("[1234567890123456789,-1001234567890,1.5]"),
	            "[\"1234567890123456789\",-1001234567890,1.5]");
}

TEST(broken_json_is_refused_with_its_line)
{
	int line = 0;
	assert_null(json_parse("{\n}\njunk", 8, &line));
	assert_int_equal(line, 3);
	assert_null(reprinted("\"\\uZZZZ\""));
	assert_null(reprinted("\"\\"));
	assert_null(reprinted(""));
}

TEST(a_template_leaves_out_what_is_null)
{
	const char *volatile nothing = NULL;
	autojson cJSON *value = json_make("{a: word, b: %s, c: [%d, %s, true], d: {e: %p}}", nothing, 7,
	                                  "x, \"y\"", cJSON_CreateNull());
	assert_text(json_print(value),
	            "{\"a\":\"word\",\"c\":[7,\"x, \\\"y\\\"\",true],\"d\":{\"e\":null}}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(bad_bytes_become_replacements),
	    cmocka_unit_test(a_prefix_never_splits_a_pair),
	    cmocka_unit_test(controls_do_not_reach_a_terminal),
	    cmocka_unit_test(any_id_is_one_file_name),
	    cmocka_unit_test(a_code_block_outlasts_the_fences_in_it),
	    cmocka_unit_test(what_would_trip_cjson_is_mended),
	    cmocka_unit_test(broken_json_is_refused_with_its_line),
	    cmocka_unit_test(a_template_leaves_out_what_is_null),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
