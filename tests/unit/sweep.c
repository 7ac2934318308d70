#include "check.h"

#include "base/file/file.h"
#include "store/queue/orphans.h"
#include "store/record/attachment.h"
#include "store/settings/home.h"

#include <sys/file.h>

static int exclusive_locks;

/* Stands in for libc's, so that a sweep comes between the making of a file and its lock. */
int flock(int fd, int operation)
{
	if (operation == LOCK_EX && !exclusive_locks++)
		orphans_sweep(NULL);
	return 0;
}

TEST(a_sweep_does_not_spoil_an_attachment_that_has_just_been_begun)
{
	autojson cJSON *file = attachment_from_bytes("x", 1, "a");
	assert_true(exclusive_locks);
	assert_true(file_exists(json_text(file, "path")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_sweep_does_not_spoil_an_attachment_that_has_just_been_begun),
	};
	home_open("test");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
