#include "task_models.h"

#include "base/log.h"
#include "base/process/child.h"
#include "store/settings/settings.h"
#include "task/task.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool pin_tasks(void)
{
	autoclose int lock = tasks_lock();
	autostrings struct strings names = {0};
	task_names(&names);
	for (size_t i = 0; i < names.count; i++) {
		autotask struct task task = {0};
		autofree char *error = task_read(&task, names.items[i]);
		if (error || !json_get(task.fields, "model") || json_get(task.fields, "provider"))
			continue;
		json_set_string(task.fields, "provider", setting_text("models.provider"));
		if (!task_save(&task))
			return false;
	}
	return true;
}

/* In a child, as broken settings end whoever opens them, and this change may be what mends them. */
void task_models_pin(void)
{
	pid_t pid = fork();
	if (pid == 0) {
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
		settings_open(NULL);
		_exit(pin_tasks() ? EX_OK : EX_CANTCREAT);
	}
	int how = 0;
	if (pid < 0 || waitpid(pid, &how, 0) < 0 || child_status(how) == EX_CANTCREAT)
		die(EX_TEMPFAIL, "a task has a model, and its provider cannot be saved in its file");
}
