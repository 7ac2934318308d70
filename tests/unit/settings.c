#include "check.h"
#include "store/settings/schema.h"

/* The value in normal form, or the mistake. */
static char *coerced(enum setting_type type, const char *typed)
{
	char *error = NULL;
	autojson cJSON *given = cJSON_CreateString(typed);
	autojson cJSON *value = schema_coerce(&(struct setting){.type = type}, given, &error);
	return value ? json_print(value) : error;
}

TEST(space_around_an_id_is_no_part_of_it)
{
	assert_text(coerced(SETTING_IDS, "+1 555 0100\r\n77@lid, 78@lid, \r\n79"),
	            "[\"+1 555 0100\",\"77@lid\",\"78@lid\",\"79\"]");
}

TEST(an_address_needs_more_than_slashes)
{
	assert_text(coerced(SETTING_URL, "http://a//"), "\"http://a\"");
	assert_text(coerced(SETTING_URL, "http://"), "must be an http:// or https:// address");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(space_around_an_id_is_no_part_of_it),
	    cmocka_unit_test(an_address_needs_more_than_slashes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
