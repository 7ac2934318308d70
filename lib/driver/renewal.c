#include "driver/renewal.h"

#include "base/file/file.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "store/settings/home.h"

#define RETRY_DELAY (15 * SECOND) /* when claw-sandbox fails before it can set the next time */

static const char *workspace, *provider;
static bool wanted, running, owner_changed;
static callback *waiter;
static struct timer timer;

char *renewal_file(const char *workspace_name, const char *provider_name)
{
	return home_path("state/workspaces/%s/login/%s.renewal", workspace_name, provider_name);
}

void renewal_open(const char *workspace_name, const char *provider_name)
{
	workspace = workspace_name;
	provider = provider_name;
}

/* 0 if it is due, and -1 if it never will be. */
static long long time_left(void)
{
	autofree char *path = renewal_file(workspace, provider), *text = file_text(path);
	long long left = text ? strtoll(text, NULL, 10) - clock_now() : -1;
	return text && left < 0 ? 0 : left;
}

static void on_timer(void *context);

static void schedule(long long soonest)
{
	long long left = wanted ? time_left() : -1;
	timer_stop(&timer);
	if (left >= 0)
		timer_start(&timer, left > soonest ? left : soonest, on_timer, NULL);
}

static void on_exit_of_sandbox(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	callback *then = waiter;
	if (child->status)
		log_warn("cannot renew the login of %s: %s", provider, reason);
	running = false;
	waiter = NULL;
	schedule(child->status ? RETRY_DELAY : 0);
	if (owner_changed)
		renewal_follow_owner();
	if (then)
		then(NULL);
}

static bool run_sandbox(const char *option)
{
	autostrings struct strings argv = {0};
	strings_take(&argv, program_path("bin/claw-sandbox"));
	strings_add(&argv, "-w", workspace, "-p", provider, option);
	if (!running && !(running = child_start(&(struct child_plan){
	                      .argv = argv.items, .directory = "/", .exited = on_exit_of_sandbox})))
		log_warn("cannot run %s: %s", argv.items[0], strerror(errno));
	return running;
}

static void on_timer(void *context)
{
	if (time_left() != 0 || !run_sandbox("--renew"))
		schedule(SECOND);
}

void renewal_keep(bool in_use)
{
	if (wanted == in_use)
		return;
	wanted = in_use;
	schedule(0);
}

bool renewal_await(callback *then)
{
	waiter = time_left() == 0 && run_sandbox("--renew") ? then : NULL;
	return waiter;
}

void renewal_cancel(void)
{
	waiter = NULL;
}

void renewal_follow_owner(void)
{
	owner_changed = running;
	run_sandbox("--lend");
}
