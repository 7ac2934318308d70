#include "check.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/watch.h"
#include "base/process/loop.h"
#include "store/settings/home.h"

#include <poll.h>
#include <unistd.h>

static void changed(void *context, const char *name, bool finished)
{
	loop_exit(0);
}

TEST(a_directory_that_someone_makes_anew_is_still_watched)
{
	autofree char *directory = home_path("watched"), *file = home_path("watched/a");
	watch_directory(directory, changed, NULL);
	if (watch_descriptor() < 0) /* only inotify reports a removal */
		return;
	assert_int_equal(rmdir(directory), 0);
	assert_true(directory_make(directory));
	loop_run();

	assert_true(file_create(file, "", 0, FILE_UNSYNCED));
	assert_int_equal(poll(&(struct pollfd){.fd = watch_descriptor(), .events = POLLIN}, 1, 0), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_directory_that_someone_makes_anew_is_still_watched),
	};
	home_open("test");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
