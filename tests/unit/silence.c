#include "check.h"

#include "../../bin/claw-run-agent/silence.h"
#include "base/text/text.h"

TEST(only_a_token_alone_is_silence)
{
	static const char *const silent[] = {"HEARTBEAT_OK", "**HEARTBEAT_OK**", "HEARTBEAT_OK.",
	                                     " `NO_REPLY`\n", "HEARTBEAT\\_OK"};
	static const char *const spoken[][2] = {
	    {"Disk is 99% full. HEARTBEAT_OK", "Disk is 99% full."},
	    {"Disk is **full** **HEARTBEAT_OK**.", "Disk is **full**"},
	    {"HEARTBEAT_OK\n\nBut the disk is full.", "But the disk is full."},
	    {"Mail from NO_REPLY@example.com", "Mail from NO_REPLY@example.com"},
	    {"Set MY_NO_REPLY", "Set MY_NO_REPLY"},
	};
	for (size_t i = 0; i < COUNT(silent); i++)
		assert_true(silence_is(silent[i]));
	for (size_t i = 0; i < COUNT(spoken); i++) {
		assert_false(silence_is(spoken[i][0]));
		assert_text(silence_strip(xstrdup(spoken[i][0])), spoken[i][1]);
	}
}

TEST(no_preview_shows_part_of_a_token)
{
	static const char whole[] = "Full. **HEARTBEAT_OK**";
	for (size_t length = strlen("Full. **H"); length < sizeof whole; length++) {
		assert_text(silence_withhold(xstrndup(whole, length)), "Full.");
		assert_text(silence_withhold(xstrndup(whole + 6, length - 6)), "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(only_a_token_alone_is_silence),
	    cmocka_unit_test(no_preview_shows_part_of_a_token),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
