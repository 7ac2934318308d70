#include "store/record/record.h"
#include "base/text/text.h"
#include "check.h"

/* The record in normal form, or the mistake. */
static char *read_with(const char *fields)
{
	autofree char *line = format("{%s,\"channel\":\"x\",\"message\":\"\"}", fields);
	char *error = NULL;
	autojson cJSON *record = record_parse(line, strlen(line), &error);
	json_set(record, "channel", NULL);
	json_set(record, "message", NULL);
	return record ? json_print(record) : error;
}

TEST(a_flag_as_a_script_writes_it_is_understood_or_refused)
{
	assert_text(read_with("\"Group\":\"True\""), "{\"group\":true}");
	assert_text(read_with("\"forwarded\":1"), "{\"forwarded\":true}");
	assert_text(read_with("\"forwarded\":\"false\""), "{\"forwarded\":false}");
	assert_text(read_with("\"group\":\"family\""), "\"group\" must be true or false");
	assert_text(read_with("\"group\":\"\""), "\"group\" must be true or false");
}

TEST(a_parent_may_be_a_number)
{
	assert_text(read_with("\"parentId\":77"), "{\"parentId\":\"77\"}");
}

TEST(a_time_may_be_in_seconds)
{
	assert_text(read_with("\"timestamp\":1800000000.5"), "{\"timestamp\":1800000000500}");
	assert_text(read_with("\"timestamp\":1800000000500"), "{\"timestamp\":1800000000500}");
}

TEST(a_field_that_is_given_twice_is_refused)
{
	assert_text(read_with("\"senderId\":\"\",\"senderId\":[]"), "\"senderId\" is given twice");
	assert_text(read_with("\"chatid\":1,\"chatId\":2"), "\"chatId\" is given twice");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_flag_as_a_script_writes_it_is_understood_or_refused),
	    cmocka_unit_test(a_parent_may_be_a_number),
	    cmocka_unit_test(a_time_may_be_in_seconds),
	    cmocka_unit_test(a_field_that_is_given_twice_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
