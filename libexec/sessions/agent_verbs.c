/* The verbs that run the agent on the session, and so must keep turns out. */
#include "sessions.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "workspace/conversation.h"
#include "workspace/generation.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t child_pid;
static volatile sig_atomic_t taken_over;

static const char *require_id(void)
{
	if (!session_id(&session))
		die(EX_NOINPUT, "there is no session yet; the next message starts one");
	return session_id(&session);
}

/* Locks the workspace until we exit, and waits for any running agent to close the session. */
static void take_workspace(bool may_wait)
{
	autofree char *path = workspace_state(session.workspace, "lock");
	int lock = lock_open(path);
	if (!lock_try(lock)) {
		if (!may_wait)
			die(EX_TEMPFAIL, "a turn is running; wait for it, or /abort it first");
		log_warn("waiting for the running turn to end");
		check_saved(flock(lock, LOCK_EX) == 0);
	}
	generation_advance(session.workspace);
	if (!generation_await_older(session.workspace))
		die(EX_TEMPFAIL, "the agent is still running");
}

static void end_child(int signal_number)
{
	taken_over = true;
	kill(child_pid, SIGTERM);
}

static int run(char *const argv[])
{
	setenv("CLAW_WORKSPACE", session.workspace, 1);
	setenv("CLAW_PROVIDER", session.provider, 1);
	pid_t pid = fork();
	if (pid == 0) {
		signal(SIGINT, SIG_DFL);
		execv(argv[0], argv);
		die(127, "cannot run %s: %s", argv[0], strerror(errno));
	}
	signal(SIGINT, SIG_IGN); /* Ctrl-C is for the agent; we must keep the lock until it ends */
	if (pid > 0) {
		child_pid = pid;
		sigaction(SIGTERM, &(struct sigaction){.sa_handler = end_child, .sa_flags = SA_RESTART},
		          NULL);
	}
	int status;
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		die(EX_OSERR, "cannot run %s: %s", argv[0], strerror(errno));
	return child_status(status);
}

static int run_driver(char *option)
{
	autofree char *driver = provider_driver(session.provider);
	return run((char *[]){driver, option, (char *)require_id(), NULL});
}

void delete_session(const char *unused)
{
	if (session_id(&session)) {
		take_workspace(false);
		int status = run_driver("--delete");
		if (status && status != EX_UNAVAILABLE)
			die(status, "the session was not deleted");
		fputs(status ? "This agent cannot delete its record of the session. " : "Deleted. ",
		      stdout);
	}
	session_forget(&session);
	start_new(NULL);
}

/* Takes `other` over, and moves to it if its latest turn was not before *latest. */
static void prefer_later(struct session other, long long *latest)
{
	long long used = session_last_used(&other);
	bool better = used >= *latest;
	session_free(better ? &session : &other);
	if (better) {
		*latest = used;
		session = other;
	}
}

/* A fork is used in a topic, whose session and provider are not the workspace's own. */
static void consider_project(const char *workspace, long long *latest)
{
	autostrings struct strings topics = {0};
	session_topics(workspace, &topics);
	struct session own = conversation_session(workspace, NULL);
	for (size_t i = 0; !session_id(&own) && i < topics.count; i++)
		prefer_later(conversation_session(workspace, topics.items[i]), latest);
	prefer_later(own, latest);
}

/* Moves to the latest conversation of the project that was named, or else whose desk we are in. */
static void choose_project(void)
{
	autofree char *here = realpath(".", NULL);
	const char *named = getenv("CLAW_WORKSPACE");
	autostrings struct strings names = {0};
	long long latest = 0;
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		autoproject struct project project = project_of(names.items[i]);
		bool inside = project.desk && here && path_within(here, project.desk);
		if (project.desk && (named ? text_equal(named, names.items[i])
		                           : inside && !workspace_is_shared(names.items[i])))
			consider_project(names.items[i], &latest);
	}
}

/* In a project, all that is done in the terminal counts as one turn. */
static void run_turn_step(char *when)
{
	autoproject struct project project = project_of(session.workspace);
	autofree char *script = program_path("libexec/claw/project-turn");
	if (project.desk)
		run((char *[]){"/bin/sh", "-c", "exec \"$0\" $1 >/dev/null", script, when, NULL});
}

void open_terminal(const char *unused)
{
	choose_project();
	require_id();
	char *path = workspace_state(session.workspace, TERMINAL_FILE);
	int holder = lock_open(path);
	free(path);
	if (!lock_try(holder))
		die(EX_TEMPFAIL, "%s is already open in a terminal", session.workspace);
	check_saved(ftruncate(holder, 0) == 0 && dprintf(holder, "%ld\n", (long)getpid()) > 0);
	take_workspace(true);
	run_turn_step("before");
	int status = taken_over ? EX_OK : run_driver("--terminal");
	run_turn_step("after");
	if (taken_over)
		log_warn("the session has been taken over; 'claw resume --terminal' opens it again");
	exit(status);
}

void take_over(const char *unused)
{
	autofree char *path = workspace_state(session.workspace, TERMINAL_FILE);
	autofree char *holder = lock_held(path) ? file_text(path) : NULL;
	pid_t pid = holder ? (pid_t)strtol(holder, NULL, 10) : 0;
	puts(pid > 0 && kill(pid, SIGTERM) == 0
	         ? "The terminal is closed, and the conversation goes on here."
	         : "No terminal holds this workspace.");
}
