#include "driver/driver.h"

#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <unistd.h>

#define TURN_LOCK_FD 3
#define SANDBOX_GRACE (5 * SECOND) /* claw-sandbox needs time to end all that runs inside */

static const char usage[] =
    "usage: DRIVER [--models | --check | --terminal [ID] | --delete ID | --import ID | "
    "--sessions]\n"
    "With no option, serve the requests of claw-run-agent. See claw-driver(7).\n";

static const char *provider_name;
static cJSON *command; /* the request that an option stands for, or NULL */
static void (*serve_request)(const cJSON *request);
static struct reader requests;
static struct writer events;

static struct child *agent;
static void (*agent_exited)(void *context, struct child *child);
static bool stopping;
static int exit_status;

static void exit_when_done(void *context)
{
	if (stopping && !agent && !events.pending.length)
		loop_exit(exit_status);
}

/* An agent that writes faster than the runner reads must wait, or its events would fill memory. */
static void pace_agent(void)
{
	if (agent)
		reader_pause(&agent->out, events.pending.length > STREAM_LINE_MAX);
}

static void on_flushed(void *context)
{
	pace_agent();
	exit_when_done(NULL);
}

static void stop(void)
{
	stopping = true;
	reader_stop(&requests);
	if (agent)
		child_end(agent);
	exit_when_done(NULL);
}

static void runner_gone(void *context)
{
	stop();
}

static void write_event(const cJSON *event)
{
	autofree char *line = json_print(event);
	if (strlen(line) <= STREAM_LINE_MAX)
		writer_line(&events, line);
	else if (json_is(event, "type", "done") && !json_true(event, "unprompted"))
		driver_fail("other", "its answer is over the limit of %zu MiB", STREAM_LINE_MAX >> 20);
	pace_agent();
}

static void print_for_command(cJSON *event)
{
	const char *text = json_text(event, "text"), *advice = json_text(event, "advice");
	if (json_is(event, "type", "model")) {
		json_set(event, "type", NULL);
		write_event(event);
	} else if (json_is(event, "type", "done")) {
		if (*text)
			writer_line(&events, text);
		exit_status = EX_OK;
		stop();
	} else if (json_is(event, "type", "failed")) {
		log_warn("%s%s%s", text, *advice ? ". " : "", advice);
		stop();
	}
}

void driver_emit(cJSON *event)
{
	if (command)
		print_for_command(event);
	else
		write_event(event);
	cJSON_Delete(event);
}

void driver_done(const char *text)
{
	driver_emit(json_make("{type: done, text: %s}", text));
}

void driver_note(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	driver_emit(json_make("{type: note, text: %s}", text));
}

void driver_fail(const char *cause, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	driver_emit(json_make("{type: failed, cause: %s, text: %s}", cause, text));
}

static void on_agent_exit(void *context, struct child *child)
{
	agent = NULL;
	if (!stopping)
		agent_exited(context, child);
	exit_when_done(NULL);
}

const char *driver_workspace(void)
{
	const char *workspace = getenv("CLAW_WORKSPACE");
	return workspace ? workspace : "main";
}

char *driver_own_directory(void)
{
	autoproject struct project project = project_of(driver_workspace());
	return project.desk ? workspace_directory(driver_workspace()) : NULL;
}

static struct strings in_sandbox(char *const *inner)
{
	struct strings argv = {0};
	strings_take(&argv, program_path("bin/claw-sandbox"));
	strings_add(&argv, "-w", driver_workspace(), "-p", provider_name);
	if (!command)
		strings_add(&argv, "--no-renewal"); /* agent.c knows when the agent is idle */
	strings_add(&argv, "--");
	strings_add_all(&argv, (const char *const *)inner);
	return argv;
}

struct child *driver_launch(struct child_plan plan)
{
	autostrings struct strings argv = in_sandbox(plan.argv);
	agent_exited = plan.exited;
	plan.argv = argv.items;
	plan.exited = on_agent_exit;
	plan.grace = SANDBOX_GRACE;
	return agent = child_start(&plan);
}

struct child *driver_launch_with_input(struct child_plan plan, const char *input, size_t length)
{
	if (!driver_launch(plan)) {
		driver_fail("other", DRIVER_NO_SANDBOX, strerror(errno));
		return NULL;
	}
	writer_add(&agent->input, input, length);
	writer_close(&agent->input);
	return agent;
}

void driver_exec(char *const *argv)
{
	autostrings struct strings whole = in_sandbox(argv);
	execv(whole.items[0], whole.items);
	die(EX_OSERR, "cannot run %s: %s", whole.items[0], strerror(errno));
}

struct child *driver_agent(void)
{
	return agent;
}

static void read_request(void *context, const char *line, size_t length)
{
	autojson cJSON *request = line ? json_parse(line, length, NULL) : NULL;
	settings_refresh();
	if (request)
		serve_request(request);
	else if (!line || !text_blank(line))
		driver_fail("other", "the request is not JSON, or is too long");
}

cJSON *driver_open(int argc, char **argv, const char *provider)
{
	static const struct option options[] = {{"models", no_argument, NULL, 0},
	                                        {"check", no_argument, NULL, 1},
	                                        {"terminal", no_argument, NULL, 2},
	                                        {"delete", no_argument, NULL, 3},
	                                        {"import", no_argument, NULL, 4},
	                                        {"sessions", no_argument, NULL, 5},
	                                        {0}};
	program_start(argv, usage);
	int option = program_option(argc, argv, options);
	const char *mode = option < 0 ? "" : options[option].name;
	const char *id = text_in(mode, "terminal delete import") && argv[optind] ? argv[optind++] : "";
	if (optind < argc)
		program_misuse("%s is one argument too many", argv[optind]);
	if (*id ? !text_is_name(id) : text_in(mode, "delete import"))
		program_misuse("--%s needs the id of a session", mode);
	if (*mode)
		command = json_make("{type: %s, session: %s}", mode, *id ? id : NULL);
	else
		fcntl(TURN_LOCK_FD, F_SETFD, FD_CLOEXEC);
	settings_open("queue");
	provider_name = provider;
	return command;
}

int driver_run(void (*serve)(const cJSON *request))
{
	loop_on_stop(stop);
	events = (struct writer){.broken = runner_gone, .flushed = on_flushed};
	writer_start(&events, STDOUT_FILENO);
	if (command) {
		exit_status = EXIT_FAILURE;
		serve(command);
	} else {
		serve_request = serve;
		requests = (struct reader){.line = read_request, .ended = runner_gone};
		reader_start(&requests, STDIN_FILENO);
	}
	return loop_run();
}
