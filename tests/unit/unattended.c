#include "check.h"

#include "base/process/program.h"
#include "store/settings/settings.h"
#include "task/run_record.h"
#include "task/unattended.h"
#include "workspace/workspace.h"

TEST(a_task_that_is_made_again_does_not_run_in_main)
{
	autotask struct task task = {0};
	autojson cJSON *fields = json_make("{prompt: hello, every: %s, workspace: club}", "1d");
	assert_null(task_make(&task, "again", fields, calendar_now()));
	assert_true(workspace_make("club"));
	autojson cJSON *run = run_record(&task, (struct occasion){.due = 1}, "hello", NULL);
	assert_text(unattended_workspace(run), "main");
	assert_true(task_save(&task));
	assert_false(unattended_permit(run, "main").granted);
	assert_true(unattended_permit(run, "club").granted);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_task_that_is_made_again_does_not_run_in_main),
	};
	program_start(argv, "");
	settings_open("test");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
