#include "driver/agent.h"

#include "base/log.h"
#include "base/text/text.h"
#include "driver/background.h"
#include "driver/driver.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "store/settings/settings.h"

#define ABORT_PATIENCE (3 * SECOND)
#define LOGIN_RETRIES 2 /* enough to refresh a token */

static void hear_event(cJSON *event);

struct transcript agent_transcript = {.emit = hear_event};
cJSON *agent_request;
bool agent_acts_freely;
char *agent_memory;

static const struct agent *agent;
static char *session; /* the one that the agent has open */
static struct timer deadline;

static struct turn {
	bool running, aborted, continued;
	int holds, steers_unanswered;
	struct strings early_steers;
	cJSON *done;   /* of the runs that have ended */
	cJSON *failed; /* told when the agent has gone */
} turn;

static struct {
	int count;
	long long first, last;
} retries;

bool agent_serving(const char *type)
{
	return json_is(agent_request, "type", type);
}

static char *advice_for(const char *cause)
{
	if (text_equal(cause, "login"))
		return format("Where claw runs, %s.", agent->login_hint);
	if (text_equal(cause, "quota"))
		return xstrdup("Wait for the limit to reset, or choose another /model or /provider.");
	if (text_equal(cause, "missing"))
		return format("Install it with `npm install -g %s`, or set models.%s.path.", agent->package,
		              agent->provider);
	return NULL;
}

static char *compacted(void)
{
	if (agent->compacts_as_told || text_blank(json_text(agent_request, "text")))
		return xstrdup("The session has been compacted.");
	return format("The session has been compacted, but %s takes no instructions for that.",
	              agent->name);
}

/* A failure must not take with it the answer of an earlier run in the same turn. */
static void add_earlier_runs(cJSON *failed)
{
	autobuf struct buf said = {0};
	buf_puts(&said, json_text(turn.done, "text"));
	buf_paragraph(&said, json_text(failed, "said"));
	json_set_string(failed, "said", buf_text(&said));
}

static void end_turn(cJSON *event)
{
	if (turn.done && json_is(event, "type", "failed"))
		add_earlier_runs(event);
	if (turn.aborted && json_get(event, "cause"))
		json_set_string(event, "cause", "aborted");
	autofree char *advice = advice_for(json_string(event, "cause"));
	json_set_string(event, "advice", advice);
	if (agent_serving("compact") && json_is(event, "type", "done") && json_is(event, "text", "")) {
		autofree char *text = compacted();
		json_set_string(event, "text", text);
	}
	asking_withdraw(NULL);
	while (turn.steers_unanswered)
		agent_steered(false);
	timer_stop(&deadline);
	strings_free(&turn.early_steers);
	if (event != turn.done)
		cJSON_Delete(turn.done);
	turn = (struct turn){0};
	cJSON_Delete(agent_request);
	agent_request = NULL;
	background_find_processes();
	driver_emit(event);
}

static void end_with_agent(cJSON *failed)
{
	if (driver_agent())
		child_end(driver_agent());
	if (!agent_request || turn.failed)
		cJSON_Delete(failed);
	else if (driver_agent())
		turn.failed = failed;
	else
		end_turn(failed);
}

void agent_fail(const char *cause, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	end_with_agent(json_make("{type: failed, cause: %s, text: %s, said: %s}", cause, text,
	                         agent_transcript.answer.data));
}

bool agent_refused(const char *reason)
{
	if (reason)
		agent_fail(failure_cause(0, reason), "%s", reason);
	return reason;
}

void agent_done(const char *text)
{
	end_turn(json_make("{type: done, text: %s}", text));
}

void agent_notice(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	driver_emit(json_make("{type: done, text: %s, unprompted: true}", text_trim(text)));
}

void agent_declined(const char *kind, const char *message)
{
	autofree char *request = format("%s%s%s", kind, *message ? ": " : "", message);
	autofree char *block = text_code_block(request);
	agent_notice("%s asked for something that claw cannot relay, and was told no:\n\n%s",
	             agent->name, block);
}

static void end_if_settled(void)
{
	if (turn.done && !turn.running && !turn.holds && !turn.failed)
		end_turn(turn.done);
}

void agent_hold(void)
{
	turn.holds++;
}

void agent_release(void)
{
	turn.holds -= turn.holds > 0;
	end_if_settled();
}

void agent_steered(bool ok)
{
	if (!turn.steers_unanswered)
		return;
	turn.steers_unanswered--;
	driver_emit(json_make("{type: steered, ok: %p}", cJSON_CreateBool(ok)));
}

void agent_awake(void)
{
	if (!turn.aborted)
		timer_stop(&deadline);
}

void agent_running(void)
{
	if (!agent_request || turn.running)
		return;
	if (agent_transcript.answer.length) { /* the prompt has joined a run of the agent's own */
		transcript_done(&agent_transcript);
		agent_transcript.busy = true;
	}
	agent_awake();
	turn.running = true;
	retries.count = 0;
	autostrings struct strings steers = turn.early_steers;
	turn.early_steers = (struct strings){0};
	for (size_t i = 0; i < steers.count; i++)
		agent->steer(steers.items[i]);
}

bool agent_is_running(void)
{
	return turn.running;
}

/* A steer that comes late makes a second run, and the turn's answer is both. */
static void add_run(cJSON *done)
{
	static const char *const summed[] = {"input", "output", "cost"};
	autojson cJSON *before = turn.done;
	turn.done = done;
	turn.continued = *json_text(done, "text");
	if (!before)
		return;
	autobuf struct buf text = {0};
	buf_puts(&text, json_text(before, "text"));
	buf_paragraph(&text, json_text(done, "text"));
	if (!json_get(done, "last"))
		json_set_string(done, "last", json_text(done, "text"));
	json_set_string(done, "text", buf_text(&text));
	cJSON *usage = json_get(done, "usage"), *earlier = json_get(before, "usage");
	for (size_t i = 0; i < COUNT(summed); i++)
		if (json_get(earlier, summed[i]))
			json_set_number(usage, summed[i],
			                json_number(usage, summed[i]) + json_number(earlier, summed[i]));
}

/* Left alone, Claude Code retries a bad key for minutes, and Codex a dead network for ever. */
static void weigh_retry(const cJSON *retry)
{
	long long now = clock_steady(), delay = json_integer(retry, "delay");
	if (!retries.count++)
		retries.first = retries.last = now;
	if (!delay) /* Codex does not say, but never waits less than it last did */
		delay = now - retries.last;
	retries.last = now;
	long long limit = setting_count("models.retry_timeout") * SECOND;
	long long spent = now - retries.first + delay;
	if ((limit && spent > limit) ||
	    (json_is(retry, "cause", "login") && retries.count > LOGIN_RETRIES))
		agent_fail(json_text(retry, "cause"), "%s", json_text(retry, "reason"));
}

static void hear_event(cJSON *event)
{
	const char *type = json_text(event, "type");
	if (json_get(event, "retry"))
		weigh_retry(json_get(event, "retry"));
	else
		retries.count = 0;

	if (text_equal(type, "session")) {
		replace(&session, xstrdup(json_text(event, "id")));
		driver_emit(event);
	} else if (!turn.running && text_equal(type, "done")) {
		json_set(event, "unprompted", cJSON_CreateTrue());
		background_find_processes();
		driver_emit(event);
	} else if (!turn.running || turn.failed) {
		if (text_equal(type, "failed") && !turn.failed)
			agent_notice("%s\n\n%s failed in work that it began by itself: %s",
			             json_text(event, "said"), agent->name, json_text(event, "text"));
		cJSON_Delete(event);
	} else if (text_equal(type, "done")) {
		turn.running = false;
		add_run(event);
		end_if_settled();
	} else if (text_equal(type, "failed")) {
		/* A steer must not run after its turn, and only a new process reads a new login. */
		bool spoilt = turn.holds || text_in(json_text(event, "cause"), "login session");
		(spoilt ? end_with_agent : end_turn)(event);
	} else {
		if (turn.continued && text_equal(type, "text")) {
			autofree char *text = format("\n\n%s", json_text(event, "text"));
			json_set_string(event, "text", text);
			turn.continued = false;
		}
		driver_emit(event);
	}
}

static void hear_line(void *context, const char *line, size_t length)
{
	autojson cJSON *parsed = line ? json_parse(line, length, NULL) : NULL;
	if (!line)
		log_warn("skipped a line from %s over the limit of %zu MiB", agent->name,
		         STREAM_LINE_MAX >> 20);
	if (!cJSON_IsObject(parsed) || driver_agent()->ending)
		return;
	agent->hear(parsed);
	bool on_its_own = agent_transcript.busy && !agent_request;
	background_task("own run", on_its_own ? "a follow-up that the agent began by itself" : NULL);
	background_report();
}

static const char *program(void)
{
	const char *path = setting_text("models.%s.path", agent->provider);
	return path ? path : provider_find(agent->provider)->program;
}

static void begin_turn(void);

static void exited(void *context, struct child *child)
{
	autofree char *complaint = child_complaint(child);
	calls_reset(agent->id_key);
	asking_withdraw(NULL);
	background_lost();
	if (turn.failed)
		end_turn(turn.failed);
	else if (!child->ending && child->status == 127)
		agent_fail("missing", "cannot find the program %s, or what runs it (%s)", program(),
		           complaint);
	else if (!child->ending)
		agent_fail("other", "%s ended with %s", agent->name, complaint);
	transcript_clear(&agent_transcript);
	if (agent_request) /* it was ended to make way for this request */
		begin_turn();
}

static struct strings command_line(void)
{
	struct strings argv = {0};
	strings_add(&argv, program());
	json_each (argument, setting("models.%s.args", agent->provider))
		strings_add(&argv, argument->valuestring);
	agent->arguments(&argv);
	return argv;
}

static void unresponsive(void *context)
{
	autofree char *limit = clock_span(setting_count("models.start_timeout") * SECOND);
	agent_fail("other", "%s did not respond within %s (models.start_timeout)", agent->name, limit);
}

static void begin_turn(void)
{
	const char *wanted = json_string(agent_request, "session");
	struct child *child = driver_agent();
	if (child && (child->ending || !text_equal(wanted, session))) {
		child_end(child); /* we come back here when it has gone */
		return;
	}
	if (wanted && !text_is_name(wanted)) {
		agent_fail("session", "%s is not the id of a session", wanted);
		return;
	}
	if (!child) {
		autostrings struct strings argv = command_line();
		replace(&session, xstrdup(wanted));
		if (!driver_launch(
		        (struct child_plan){.argv = argv.items, .line = hear_line, .exited = exited})) {
			agent_fail("other", DRIVER_NO_SANDBOX, strerror(errno));
			return;
		}
	}
	long long limit = setting_count("models.start_timeout") * SECOND;
	if (limit)
		timer_start(&deadline, limit, unresponsive, NULL);
	agent_acts_freely = json_is(agent_request, "approvals", "never");
	replace(&agent_memory, xstrdup(json_string(agent_request, "memory")));
	agent->begin(!child);
}

static void abort_by_force(void *context)
{
	agent_fail("aborted", TURN_STOPPED);
}

static void abort_turn(void)
{
	if (!agent_request || turn.aborted)
		return;
	turn.aborted = true;
	if (turn.holds) /* a steer that is on its way could outlive the abort: see hear_event */
		agent_hold();
	if (turn.running)
		agent->abort();
	timer_start(&deadline, turn.running ? ABORT_PATIENCE : 0, abort_by_force, NULL);
}

static void steer_turn(const char *text)
{
	turn.steers_unanswered++;
	if (!agent_serving("prompt") || turn.aborted || turn.failed)
		agent_steered(false);
	else if (turn.running)
		agent->steer(text);
	else
		strings_add(&turn.early_steers, text);
}

static void serve(const cJSON *request)
{
	const char *type = json_text(request, "type");
	if (text_equal(type, "steer")) {
		steer_turn(json_text(request, "text"));
	} else if (text_equal(type, "answer")) {
		asking_answer(request);
	} else if (text_equal(type, "abort")) {
		abort_turn();
	} else if (agent_request && text_in(type, "prompt compact")) {
		log_warn("a %s came before the last turn had ended, and is ignored", type);
	} else if (text_equal(type, "compact") && !json_get(request, "session")) {
		agent_done(NOTHING_TO_COMPACT);
	} else if (text_equal(type, "prompt") && text_blank(json_text(request, "text")) &&
	           text_blank(json_text(request, "context")) &&
	           !json_first(json_get(request, "images"))) {
		driver_fail("other", "the message is empty");
	} else if (text_equal(type, "import")) {
		archive_import(&agent->archive, json_text(request, "session"));
	} else if (text_equal(type, "delete") && agent->archive.remove) {
		archive_remove(&agent->archive, json_text(request, "session"));
	} else if (text_in(type, "prompt compact models check delete")) {
		agent_request = json_copy(request);
		begin_turn();
	}
}

void agent_offer_model(const char *id, const char *label, cJSON *efforts)
{
	driver_emit(json_make("{type: model, id: %s, label: %s, efforts: %p}", id, label,
	                      efforts ? efforts : cJSON_CreateArray()));
}

void agent_checked(bool logged_in)
{
	autofree char *verdict = format("%s starts, and is logged in.", agent->name);
	if (logged_in)
		agent_done(verdict);
	else
		agent_fail("login", "%s is not logged in", agent->name);
}

int agent_main(int argc, char **argv, const struct agent *kind)
{
	agent = kind;
	calls_reset(agent->id_key);
	cJSON *command = driver_open(argc, argv, agent->provider);
	if (json_is(command, "type", "terminal")) {
		agent_request = command;
		driver_become(command_line().items);
	}
	return driver_run(serve);
}
