#include "monitor.h"

#include "base/platform/platform.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "login.h"
#include "relay.h"
#include "workspace/beneath.h"

#include <sys/socket.h>
#include <sys/wait.h>

/* Closing a watch takes Linux longer than a short command takes to run, so those get none. */
#define WATCH_DELAY 40

static const struct sandbox *sandbox;
static pid_t warden;
static int lifeline, events, requests_watch, status = -1;
static bool serving, more_came;
static struct timer watch_timer;

static void serve(void);

static void served(void *context, struct child *server)
{
	autofree char *complaint = child_complaint(server);
	if (server->status)
		log_info("serving the requests of %s failed with %s", sandbox->workspace, complaint);
	serving = false;
	if (more_came)
		serve();
	if (!serving && status >= 0)
		loop_exit(status);
}

static void serve(void)
{
	more_came = serving;
	if (serving || beneath_is_empty(sandbox->requests, "new"))
		return;
	autostrings struct strings argv = {0};
	strings_take(&argv, program_path("libexec/claw/serve-requests"));
	strings_add(&argv, sandbox->workspace);
	serving =
	    child_start(&(struct child_plan){.argv = argv.items, .directory = "/", .exited = served});
	if (!serving)
		log_warn("cannot run %s: %s", argv.items[0], strerror(errno));
}

static void changed(const struct platform_event *event)
{
	if (event->watch == requests_watch || event->watch < 0)
		serve();
	if (event->watch != requests_watch &&
	    (!event->name || (event->finished && login_has_file(sandbox, event->name))))
		login_exchange(sandbox);
}

static void read_events(void *context, short ready)
{
	platform_events_read(events, changed);
}

/* Not watch_directory, which would make a missing directory through the agent's links. */
static void watch(void *context)
{
	autofree char *arrivals = format("%s/new", sandbox->requests);
	autostrings struct strings logins = {0};
	events = platform_events_open();
	if (events < 0 || (requests_watch = platform_events_add(events, arrivals)) < 0)
		log_warn("cannot watch %s: %s", arrivals, strerror(errno));
	if (events < 0)
		return;
	login_directories(sandbox, &logins);
	for (size_t i = 0; i < logins.count; i++)
		platform_events_add(events, logins.items[i]);
	loop_watch(events, POLLIN, read_events, NULL);
	changed(&(struct platform_event){.watch = -1});
}

static void stop(void)
{
	shutdown(lifeline, SHUT_WR);
}

static void warden_gone(void *context, short ready)
{
	int how = 0;
	waitpid(warden, &how, 0);
	status = child_status(how);
	loop_forget(lifeline);
	timer_stop(&watch_timer);
	if (sandbox->on_terminal)
		relay_finish();
	changed(&(struct platform_event){.watch = -1});
	if (!serving)
		loop_exit(status);
}

int keeper_run(const struct sandbox *kept, struct launch *launch)
{
	sandbox = kept;
	login_lend(sandbox);
	if (sandbox->on_terminal)
		launch->terminal = relay_open();
	warden = warden_start(launch, &lifeline); /* first, as it needs a loop of its own */
	loop_on_stop(stop);
	loop_watch(lifeline, POLLIN, warden_gone, NULL);
	if (sandbox->on_terminal)
		relay_start();
	timer_start(&watch_timer, WATCH_DELAY, watch, NULL);
	return loop_run();
}
