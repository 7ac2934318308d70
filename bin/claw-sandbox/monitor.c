#include "monitor.h"

#include "base/file/directory.h"
#include "base/platform/platform.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "forwards.h"
#include "login.h"
#include "network.h"
#include "relay.h"
#include "workspace/beneath.h"

#include <sys/socket.h>
#include <sys/wait.h>

/* Closing an inotify watch takes longer than a short command runs, so start watching late. */
#define WATCH_DELAY 40

static const struct sandbox *sandbox;
static pid_t reaper;
static int control, events, requests_watch, rules_watch, status = -1;
static bool serving, serve_again;
static struct timer watch_timer;

static void serve(void);

static void server_exited(void *context, struct child *server)
{
	autofree char *reason = child_failure(server);
	if (server->status)
		log_info("serving the requests of %s failed with %s", sandbox->workspace, reason);
	serving = false;
	if (serve_again)
		serve();
	if (!serving && status >= 0)
		loop_exit(status);
}

static void serve(void)
{
	serve_again = serving;
	if (serving || beneath_is_empty(sandbox->requests, "new"))
		return;
	autostrings struct strings argv = {0};
	strings_take(&argv, program_path("libexec/claw/serve-requests"));
	strings_add(&argv, sandbox->workspace);
	serving = child_start(
	    &(struct child_plan){.argv = argv.items, .directory = "/", .exited = server_exited});
	if (!serving)
		log_warn("cannot run %s: %s", argv.items[0], strerror(errno));
}

static void on_change(const struct platform_event *event)
{
	if (event->watch == requests_watch || event->watch < 0)
		serve();
	if (status < 0 && (event->watch == rules_watch || event->watch < 0))
		forwards_update();
	if (status < 0 && event->watch != requests_watch && (!event->name || event->finished))
		login_follow_owner(sandbox);
}

static void read_events(void *context, short ready)
{
	platform_events_read(events, on_change);
}

/* Not watch_directory, which would follow the agent's links to make a missing directory. */
static void start_watching(void *context)
{
	autofree char *arrivals = format("%s/new", sandbox->requests);
	events = platform_events_open();
	if (events < 0 || (requests_watch = platform_events_add(events, arrivals)) < 0)
		log_warn("cannot watch %s: %s", arrivals, strerror(errno));
	if (events < 0)
		return;
	autofree char *rules = workspace_state(sandbox->workspace, "network");
	directory_make(rules);
	rules_watch = platform_events_add(events, rules);
	login_watch(sandbox, events);
	loop_watch(events, POLLIN, read_events, NULL);
	on_change(&(struct platform_event){.watch = -1});
}

static void stop(void)
{
	shutdown(control, SHUT_WR);
}

static void reaper_gone(void *context, short ready)
{
	int how = 0;
	waitpid(reaper, &how, 0);
	status = child_status(how);
	loop_forget(control);
	timer_stop(&watch_timer);
	if (sandbox->on_terminal)
		relay_finish();
	on_change(&(struct platform_event){.watch = -1});
	if (!serving)
		loop_exit(status);
}

int monitor_run(const struct sandbox *running, struct launch *launch)
{
	sandbox = running;
	if (sandbox->on_terminal)
		launch->terminal = relay_open();
	reaper = reaper_start(launch, &control); /* before we use the loop, which it would inherit */
	loop_on_stop(stop);
	network_start(sandbox, launch);
	loop_watch(control, POLLIN, reaper_gone, NULL);
	if (sandbox->on_terminal)
		relay_start();
	timer_start(&watch_timer, WATCH_DELAY, start_watching, NULL);
	return loop_run();
}
