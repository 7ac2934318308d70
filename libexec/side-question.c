/*
 * /btw: has a driver of its own answer the record on stdin, in a read-only copy of the session. It
 * does not take the workspace's lock, so it runs beside a turn.
 */
#include "base/file/lock.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/record/attribution.h"
#include "store/record/chat_command.h"
#include "store/settings/settings.h"
#include "task/usage.h"
#include "workspace/conversation.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#define QUOTED_UNITS 4000
#define DRIVER_GRACE (6 * SECOND) /* more than its sandbox gets, and less than we do */

static const char instruction[] =
    "[claw] This is a side question, put to a copy of the session. Any work in it goes on "
    "elsewhere, and was not interrupted: do not continue it. Change nothing, and answer briefly.";

static cJSON *record, *result; /* the driver's done or failed */
static struct session session;
static const char *original; /* the id of the session to copy, or NULL */
static char *copy_id;
static struct child *driver;

static void send_request(cJSON *request)
{
	autofree char *line = json_print(request);
	cJSON_Delete(request);
	writer_line(&driver->input, line);
}

static const char *from_runner(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value ? value : NULL;
}

/* A driver that cannot copy a session begins a new one, which knows only this. */
static void add_running_turn(struct buf *context)
{
	autojson cJSON *turn = workspace_turn(session.workspace);
	autofree char *topic = session_topic(turn);
	if (!turn || !text_equal(topic, session.topic))
		return;
	autofree char *block = text_quote(record_message(turn), QUOTED_UNITS);
	buf_printf(context, " The work is on this message:\n\n%s", block);
}

static cJSON *make_prompt(void)
{
	autofree char *memory = workspace_memory(session.workspace);
	autobuf struct buf context = {0}, text = {0};
	buf_puts(&context, instruction);
	add_running_turn(&context);
	buf_paragraph(&context, secret_mask(memory));
	attribution_add_quote(&text, record);
	buf_paragraph(&text, chat_command_text(record));
	return json_make(
	    "{type: prompt, text: %s, context: %s, copyOf: %s, model: %s, effort: %s, approvals: %s}",
	    text.data, context.data, original, from_runner("CLAW_MODEL"), from_runner("CLAW_EFFORT"),
	    from_runner("CLAW_APPROVALS"));
}

static void on_line(void *context, const char *line, size_t length)
{
	autojson cJSON *event = line && !result ? json_parse(line, length, NULL) : NULL;
	const char *type = json_text(event, "type");
	if (text_equal(type, "session")) {
		replace(&copy_id, xstrdup(json_text(event, "id")));
	} else if (text_equal(type, "question")) { /* an answer with no choice is a no */
		send_request(json_make("{type: answer, id: %s}", json_text(event, "id")));
	} else if (text_in(type, "done failed") && !json_true(event, "unprompted")) {
		result = json_copy(event);
		child_end(driver);
	}
}

static void start_driver(const char *option, const char *id, void (*exited)(void *, struct child *))
{
	autofree char *path = provider_driver(session.provider);
	driver = child_start(
	    &(struct child_plan){.argv = (char *[]){path, (char *)option, (char *)id, NULL},
	                         .variables = (char *[]){option ? NULL : "CLAW_READ_ONLY=1", NULL},
	                         .grace = DRIVER_GRACE,
	                         .line = on_line,
	                         .exited = exited});
	if (!driver)
		die(127, "the driver for %s cannot run: %s", session.provider, strerror(errno));
}

static void report(void *context, struct child *child)
{
	if (!json_is(result, "type", "done"))
		die(EXIT_FAILURE, "the agent failed: %s", json_text(result, "text"));
	usage_add_turn(record, json_get(result, "usage"));
	cJSON *reply = json_make("{message: %s}", json_text(result, "text"));
	loop_exit(json_puts(reply) ? EX_OK : EX_IOERR);
	cJSON_Delete(reply);
}

static void ask(void);

static void on_answered(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	if (!result)
		result = json_make("{type: failed, text: %s}", reason);
	/* Early in its first turn, an agent may not have saved the session yet. */
	bool cannot_copy =
	    json_is(result, "cause", "session") || (!copy_id && json_is(result, "cause", "other"));
	if (original && cannot_copy) {
		original = NULL;
		ask();
	} else if (copy_id && text_is_name(copy_id) && !text_equal(copy_id, session.ref)) {
		start_driver("--delete", copy_id, report);
		writer_close(&driver->input);
	} else {
		report(context, child);
	}
}

static void ask(void)
{
	cJSON_Delete(result);
	result = NULL;
	replace(&copy_id, NULL);
	start_driver(NULL, NULL, on_answered);
	send_request(make_prompt());
}

/* The copy of the session must still be deleted. */
static void on_stop(void)
{
	if (result)
		return;
	result = json_make("{type: failed, text: %s}", "it was stopped");
	child_end(driver);
}

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: side-question <RECORD\n");
	program_option(argc, argv, NULL);
	settings_open(NULL);
	char *text = record_read_stdin();
	record = json_parse(text, strlen(text), NULL);
	free(text);
	const char *provider = from_runner("CLAW_PROVIDER");
	if (!record || !provider || !text_is_name(provider))
		program_misuse("it needs a record, and a provider's name in CLAW_PROVIDER");
	session = session_current(conversation_workspace(), provider, conversation_topic());
	autofree char *lock = workspace_state(session.workspace, "side-question");
	lock_wait(lock); /* one at a time, so that agents do not pile up */
	original = session_id(&session);
	loop_on_stop(on_stop);
	ask();
	return loop_run();
}
