/* /new, /resume and the other session commands, for CLAW_WORKSPACE and CLAW_TOPIC. */
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/child.h"
#include "base/process/clock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/settings.h"
#include "workspace/conversation.h"
#include "workspace/generation.h"
#include "workspace/project.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define OFFERED_MAX 10
#define LABEL_UNITS 40
#define DATA_ID_BYTES 50 /* so that a button's data fits in 64 */

static struct session session;
static pid_t child_pid;
static volatile sig_atomic_t taken_over;

static void check_saved(bool worked)
{
	if (!worked)
		die(EX_TEMPFAIL, "cannot save the session: %s", strerror(errno));
}

static const char *require_id(void)
{
	if (!session_id(&session))
		die(EX_NOINPUT, "there is no session yet; the next message starts one");
	return session_id(&session);
}

static void start_new(const char *unused)
{
	check_saved(session_switch(&session, NULL));
	puts("The next message starts a new conversation.");
}

static char *label_of(const cJSON *entry)
{
	const char *name = json_string(entry, "name"), *opening = json_text(entry, "opening");
	autofree char *clipped = text_clip(name       ? name
	                                   : *opening ? opening
	                                              : json_text(entry, "id"),
	                                   LABEL_UNITS);
	return text_one_line(clipped);
}

/* Moves the desk's sessions, from the JSON on stdin, to their places by age in `list`. */
static void add_desk_sessions(cJSON *list)
{
	autofree char *text = record_read_stdin();
	autojson cJSON *at_desk = json_parse(text, strlen(text), NULL);
	for (cJSON *entry; (entry = cJSON_DetachItemFromArray(at_desk, 0));) {
		int newer = 0;
		json_each (other, list)
			newer += json_integer(other, "at") >= json_integer(entry, "at");
		json_set(entry, "desk", cJSON_CreateTrue());
		cJSON_InsertItemInArray(list, newer, entry);
	}
}

static void offer(const cJSON *list, bool in_chat)
{
	autojson cJSON *reply = json_make("{message: %s, buttons: []}", "Which session?");
	int count = 0;
	json_each (entry, list) {
		if (count++ == OFFERED_MAX)
			break;
		autofree char *title = label_of(entry);
		autofree char *age = clock_span(clock_now() - json_integer(entry, "at"));
		autofree char *label = format("%s (%s%s)", title, json_true(entry, "desk") ? "desk, " : "",
		                              json_is(entry, "id", session.ref) ? "current" : age);
		autofree char *data = format("/resume %.*s", DATA_ID_BYTES, json_text(entry, "id"));
		cJSON_AddItemToArray(json_get(reply, "buttons"),
		                     json_make("{label: %s, data: %s}", label, data));
		if (!in_chat)
			printf("%s  %s\n", json_text(entry, "id"), label);
	}
	autofree char *line = json_print(reply);
	if (!count || in_chat)
		puts(count ? line : "There are no sessions yet.");
}

static void list(const char *unused)
{
	autojson cJSON *all = session_list(&session);
	autofree char *line = json_print(all);
	puts(line);
}

static void resume(const char *wanted)
{
	autojson cJSON *all = session_list(&session);
	if (!*wanted) {
		add_desk_sessions(all);
		offer(all, getenv("CLAW_CHANNEL"));
		return;
	}
	const cJSON *found = NULL;
	json_each (entry, all)
		if (strcasecmp(json_text(entry, "name"), wanted) == 0 ||
		    (!found && text_starts(json_text(entry, "id"), wanted)))
			found = entry;
	if (!found)
		die(EX_NOINPUT, "%s has no session called %s", session.provider, wanted);
	check_saved(session_switch(&session, json_text(found, "id")));
	autofree char *label = label_of(found);
	printf("Resumed: %s\n", label);
}

/* Its opening words, if they are known, are on stdin. */
static void adopt(const char *id)
{
	autofree char *opening = record_read_stdin();
	if (!text_is_name(id))
		die(EX_DATAERR, "that is not a session's id");
	check_saved(session_switch(&session, id));
	autojson cJSON *info = session_info(&session);
	if (*opening)
		json_set_string(info, "opening", opening);
	session_save_info(&session, info);
	json_set_string(info, "id", id);
	autofree char *label = *opening ? label_of(info) : xstrdup(id);
	printf("Resumed: %s\n", label);
}

static void name(const char *wanted)
{
	autofree char *clipped = text_clip(wanted, 2 * LABEL_UNITS);
	autofree char *line = text_one_line(clipped);
	if (!*line)
		die(EX_USAGE, "give the session a name");
	check_saved(session_set_name(&session, line));
	printf("This session is now called %s.\n", line);
}

static void last(const char *unused)
{
	autojson cJSON *info = session_info(&session);
	const char *answer = json_string(info, "last");
	/* Wrapped, or an answer that is itself JSON would be taken for a reply, with its buttons. */
	autojson cJSON *reply =
	    json_make("{message: %s}", answer ? answer : "This session has no answer yet.");
	autofree char *safe =
	    getenv("CLAW_CHANNEL") ? json_print(reply) : text_for_terminal(json_text(reply, "message"));
	puts(safe);
}

static void show(const char *unused)
{
	autojson cJSON *info = session_info(&session);
	autofree char *called = session_get_name(&session);
	printf("session: %s %s\n", session.provider, session_id(&session) ? session.ref : "(new)");
	if (called)
		printf("name: %s\n", called);
	printf("turns: %lld\ntokens: %lld in, %lld out\n", json_integer(info, "turns"),
	       json_integer(info, "input"), json_integer(info, "output"));
	if (json_number(info, "cost") > 0)
		printf("cost: $%.4f\n", json_number(info, "cost"));
	if (json_integer(info, "window"))
		printf("context: %lld of %lld tokens\n", json_integer(info, "context"),
		       json_integer(info, "window"));
	else if (json_integer(info, "context"))
		printf("context: %lld tokens\n", json_integer(info, "context"));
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

static void delete_session(const char *unused)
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
	autofree char *here = realpath(".", NULL), *below = format("%s/", here ? here : "");
	const char *named = getenv("CLAW_WORKSPACE");
	autostrings struct strings names = {0};
	long long latest = 0;
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		autoproject struct project project = project_of(names.items[i]);
		autofree char *top = project.desk ? format("%s/", project.desk) : NULL;
		if (top && (named ? text_equal(named, names.items[i])
		                  : text_starts(below, top) && !workspace_is_shared(names.items[i])))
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

static void terminal(const char *unused)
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

static void take_over(const char *unused)
{
	autofree char *path = workspace_state(session.workspace, TERMINAL_FILE);
	autofree char *holder = lock_held(path) ? file_text(path) : NULL;
	pid_t pid = holder ? (pid_t)strtol(holder, NULL, 10) : 0;
	puts(pid > 0 && kill(pid, SIGTERM) == 0
	         ? "The terminal is closed, and the conversation goes on here."
	         : "No terminal holds this workspace.");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *verb;
		void (*run)(const char *argument);
	} verbs[] = {{"new", start_new},     {"list", list},
	             {"resume", resume},     {"adopt", adopt},
	             {"name", name},         {"last", last},
	             {"show", show},         {"delete", delete_session},
	             {"terminal", terminal}, {"take-over", take_over}};
	program_start_helper(
	    argv,
	    "usage: sessions new|list|resume|adopt|name|last|show|delete|terminal|take-over [TEXT]\n");
	program_option(argc, argv, NULL);
	settings_open(NULL);
	session = conversation_session(conversation_workspace(), conversation_topic());
	for (size_t i = 0; i < COUNT(verbs); i++) {
		if (text_equal(argv[optind], verbs[i].verb)) {
			verbs[i].run(argv[optind + 1] ? argv[optind + 1] : "");
			return fflush(stdout) ? EX_IOERR : EX_OK;
		}
	}
	program_misuse("give a verb");
}
