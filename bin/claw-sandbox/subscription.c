#include "subscription.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/child.h"
#include "driver/provider.h"
#include "driver/renewal.h"
#include "store/settings/home.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define RENEW_BEFORE (285 * SECOND) /* the CLIs renew only in a token's last five minutes */
#define RENEW_TIMEOUT (45 * SECOND)
#define RETRY_SOONEST (15 * SECOND)
#define RETRY_LATEST HOUR

static long long due_time(const cJSON *subscription)
{
	return (long long)subscription->valuedouble - RENEW_BEFORE;
}

bool subscription_is_due(const cJSON *loan)
{
	json_each (subscription, json_get(loan, "subscriptions"))
		if (due_time(subscription) <= clock_now())
			return true;
	return false;
}

int subscription_lock(const struct sandbox *sandbox)
{
	autofree char *path = home_path("state/renewal-%s.lock", sandbox->provider);
	int lock = lock_wait(path);
	if (lock < 0)
		die(EX_TEMPFAIL, "cannot lock %s: %s", path, strerror(errno));
	return lock;
}

static void script_exited(void *context, struct child *script)
{
	autofree char *reason = child_failure(script);
	if (script->status)
		log_warn("renewing the login failed with %s", reason);
	loop_exit(EX_OK);
}

static void run_script(const struct sandbox *sandbox, const cJSON *loan)
{
	autostrings struct strings argv = {0}, variables = owner_assignments();
	autofree char *program = provider_program(sandbox->manifest);
	if (!program) /* that is reported when the agent starts */
		return;
	strings_take(&argv, provider_file(sandbox->provider, "renew"));
	strings_add(&argv, program);
	json_each (subscription, json_get(loan, "subscriptions"))
		if (due_time(subscription) <= clock_now())
			strings_add(&argv, subscription->string);
	log_info("asking %s to renew its login", program);
	struct child *script = child_start(&(struct child_plan){.argv = argv.items,
	                                                        .variables = variables.items,
	                                                        .directory = "/",
	                                                        .exited = script_exited});
	if (!script) {
		log_warn("cannot run %s: %s", argv.items[0], strerror(errno));
		return;
	}
	writer_close(&script->input);
	child_end_after(script, RENEW_TIMEOUT);
	loop_run();
}

bool subscription_renew(const struct sandbox *sandbox, const cJSON *loan, int lock, long long since)
{
	struct stat status;
	if (!subscription_is_due(loan) ||
	    (fstat(lock, &status) == 0 && status.st_size && platform_modified(&status) / 1000 > since))
		return false;
	/* A CLI that is stopped half way loses the login, so this child outlives us. */
	pid_t pid = fork();
	if (pid == 0) {
		int nowhere = open("/dev/null", O_RDWR);
		setsid();
		for (int fd = 0; fd <= STDERR_FILENO; fd++)
			dup2(nowhere, fd);
		run_script(sandbox, loan);
		_exit(!fd_write(lock, "\n", 1)); /* its time of change is that of the last try */
	}
	return pid > 0 && waitpid(pid, NULL, 0) > 0;
}

void subscription_schedule(const struct sandbox *sandbox, const cJSON *loan, bool tried)
{
	autofree char *path = renewal_file(sandbox->workspace, sandbox->provider);
	long long now = clock_now(), soonest = 0;
	json_each (subscription, json_get(loan, "subscriptions")) {
		long long due = due_time(subscription), wait = RETRY_SOONEST + (now - due) / 8;
		if (tried && due <= now)
			due = now + (wait < RETRY_LATEST ? wait : RETRY_LATEST);
		if (!soonest || due < soonest)
			soonest = due;
	}
	autofree char *text = format("%lld", soonest);
	if (!soonest)
		unlink(path);
	else if (!file_replace(path, text, FILE_UNSYNCED))
		log_warn("cannot write %s: %s", path, strerror(errno));
}
