#include "driver/agent.h"

#include "base/log.h"
#include "base/text/text.h"
#include "driver/advice.h"
#include "driver/background.h"
#include "driver/driver.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "driver/renewal.h"
#include "driver/retries.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

#define ABORT_TIMEOUT (3 * SECOND)

static void on_event(cJSON *event);

struct transcript agent_transcript = {.emit = on_event};
const cJSON *agent_manifest;
cJSON *agent_request;
bool agent_auto_approves;
char *agent_memory;

static const struct agent *agent;
static const char *provider;
static char *session; /* the one that the agent has open */
static struct timer deadline;

static struct turn {
	bool running;   /* the agent is in a run that belongs to the turn */
	bool continued; /* an earlier run has answered, so new text starts a paragraph */
	bool aborted;
	int holds, steers_unanswered;
	struct strings early_steers; /* those that came before the run started */
	cJSON *done;                 /* the event for all the runs that have ended */
	cJSON *failed;               /* the event to send once the agent has exited */
} turn;

bool agent_request_is(const char *type)
{
	return json_is(agent_request, "type", type);
}

const char *agent_title(void)
{
	return provider_title(provider);
}

static char *compaction_message(void)
{
	if (agent->compaction_takes_text || text_blank(json_text(agent_request, "text")))
		return xstrdup("The session has been compacted.");
	return format("The session has been compacted, but %s takes no instructions for that.",
	              agent_title());
}

/* A failed turn still reports what its earlier runs answered. */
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
	autofree char *advice = advice_for(agent_manifest, json_string(event, "cause"));
	json_set_string(event, "advice", advice);
	if (agent_request_is("compact") && json_is(event, "type", "done") &&
	    json_is(event, "text", "")) {
		autofree char *text = compaction_message();
		json_set_string(event, "text", text);
	}
	questions_withdraw(NULL);
	while (turn.steers_unanswered)
		agent_report_steer(false);
	timer_stop(&deadline);
	strings_free(&turn.early_steers);
	if (event != turn.done)
		cJSON_Delete(turn.done);
	turn = (struct turn){0};
	cJSON_Delete(agent_request);
	agent_request = NULL;
	renewal_cancel();
	renewal_keep(background_busy());
	background_find_processes();
	driver_emit(event);
}

static void fail_and_end_agent(cJSON *failed)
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
	fail_and_end_agent(json_make("{type: failed, cause: %s, text: %s, said: %s}", cause, text,
	                             agent_transcript.answer.data));
}

bool agent_fail_if(const char *reason)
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

void agent_report_unsupported(const char *kind, const char *message)
{
	autofree char *request = format("%s%s%s", kind, *message ? ": " : "", message);
	autofree char *block = text_code_block(request);
	agent_notice("%s asked for something that claw cannot relay, and was told no:\n\n%s",
	             agent_title(), block);
}

static void end_turn_if_complete(void)
{
	if (turn.done && !turn.running && !turn.holds && !turn.failed)
		end_turn(turn.done);
}

void agent_hold_turn(void)
{
	turn.holds++;
}

void agent_release_turn(void)
{
	turn.holds -= turn.holds > 0;
	end_turn_if_complete();
}

void agent_report_steer(bool ok)
{
	if (!turn.steers_unanswered)
		return;
	turn.steers_unanswered--;
	driver_emit(json_make("{type: steered, ok: %p}", cJSON_CreateBool(ok)));
}

void agent_responded(void)
{
	if (!turn.aborted)
		timer_stop(&deadline);
}

void agent_run_started(void)
{
	if (!agent_request || turn.running)
		return;
	if (agent_transcript.answer.length) { /* the prompt has joined a run of the agent's own */
		transcript_done(&agent_transcript);
		agent_transcript.busy = true;
	}
	agent_responded();
	turn.running = true;
	retries_forget();
	autostrings struct strings steers = turn.early_steers;
	turn.early_steers = (struct strings){0};
	for (size_t i = 0; i < steers.count; i++)
		agent->steer(steers.items[i]);
}

bool agent_in_run(void)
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
			json_add_number(usage, summed[i], json_number(earlier, summed[i]));
}

static void limit_retries(const cJSON *retry)
{
	if (!retries_allow(retry))
		agent_fail(json_text(retry, "cause"), "%s", json_text(retry, "reason"));
	long long resets = retries_reset_time(retry);
	if (turn.failed && resets)
		json_set_number(turn.failed, "resets", (double)resets);
}

static void on_event(cJSON *event)
{
	const char *type = json_text(event, "type");
	if (json_get(event, "retry"))
		limit_retries(json_get(event, "retry"));
	else if (!text_equal(type, "limits"))
		retries_forget();

	if (text_equal(type, "session")) {
		replace(&session, xstrdup(json_text(event, "id")));
		driver_emit(event);
	} else if (text_equal(type, "limits")) {
		driver_emit(event);
	} else if (!turn.running && text_equal(type, "done")) {
		json_set(event, "unprompted", cJSON_CreateTrue());
		background_find_processes();
		driver_emit(event);
	} else if (!turn.running || turn.failed) {
		if (text_equal(type, "failed") && !turn.failed)
			agent_notice("%s\n\n%s failed in work that it began by itself: %s",
			             json_text(event, "said"), agent_title(), json_text(event, "text"));
		cJSON_Delete(event);
	} else if (text_equal(type, "done")) {
		turn.running = false;
		add_run(event);
		end_turn_if_complete();
	} else if (text_equal(type, "failed")) {
		/* A queued steer must not run after its turn, and only a new process reads a new login. */
		bool must_restart = turn.holds || text_in(json_text(event, "cause"), "login session");
		(must_restart ? fail_and_end_agent : end_turn)(event);
	} else {
		if (turn.continued && text_equal(type, "text")) {
			autofree char *text = format("\n\n%s", json_text(event, "text"));
			json_set_string(event, "text", text);
			turn.continued = false;
		}
		driver_emit(event);
	}
}

static void on_line(void *context, const char *line, size_t length)
{
	autojson cJSON *parsed = line ? json_parse(line, length, NULL) : NULL;
	if (!line)
		log_warn("skipped a line from %s over the limit of %zu MiB", agent_title(),
		         STREAM_LINE_MAX >> 20);
	if (!cJSON_IsObject(parsed) || driver_agent()->ending)
		return;
	agent->on_line(parsed);
	bool on_its_own = agent_transcript.busy && !agent_request;
	background_task("own run", on_its_own ? "a follow-up that the agent began by itself" : NULL);
	background_report();
	renewal_keep(agent_request || background_busy());
}

const char *agent_program(void)
{
	const char *path = setting_text("models.%s.path", provider);
	const char *usual = manifest_value(agent_manifest, "program");
	return path ? path : usual ? usual : provider;
}

static void begin_turn(void);

static void agent_exited(void *context, struct child *child)
{
	autofree char *reason = child_failure(child);
	rpc_reset(agent->id_key);
	questions_withdraw(NULL);
	background_lost();
	renewal_cancel();
	renewal_keep(false);
	if (turn.failed)
		end_turn(turn.failed);
	else if (!child->ending && child->status == 127)
		agent_fail("missing", "cannot find the program %s, or what runs it (%s)", agent_program(),
		           reason);
	else if (!child->ending)
		agent_fail("other", "%s ended with %s", agent_title(), reason);
	transcript_clear(&agent_transcript);
	if (agent_request) /* it was ended so that this request could have a new one */
		begin_turn();
}

static struct strings command_line(void)
{
	struct strings argv = {0};
	strings_add(&argv, agent_program());
	json_each (argument, setting("models.%s.args", provider))
		strings_add(&argv, argument->valuestring);
	agent->arguments(&argv);
	return argv;
}

static void unresponsive(void *context)
{
	autofree char *limit = clock_span(setting_count("models.start_timeout") * SECOND);
	agent_fail("other", "%s did not respond within %s (models.start_timeout)", agent_title(),
	           limit);
}

static void start_agents_turn(bool fresh)
{
	long long limit = setting_count("models.start_timeout") * SECOND;
	if (limit)
		timer_start(&deadline, limit, unresponsive, NULL);
	agent_auto_approves = json_is(agent_request, "approvals", "never");
	replace(&agent_memory, xstrdup(json_string(agent_request, "memory")));
	agent->begin(fresh);
}

static void on_renewed(void *context)
{
	if (!driver_agent()->ending)
		start_agents_turn(false);
}

static void begin_turn(void)
{
	const char *wanted = json_string(agent_request, "session");
	struct child *child = driver_agent();
	if (child && (child->ending || !text_equal(wanted, session))) {
		child_end(child); /* agent_exited calls us again */
		return;
	}
	if (wanted && !text_is_name(wanted)) {
		agent_fail("session", "%s is not the id of a session", wanted);
		return;
	}
	if (!child) {
		autostrings struct strings argv = command_line();
		replace(&session, xstrdup(wanted));
		model_reset(&agent->model);
		if (!driver_launch(
		        (struct child_plan){.argv = argv.items, .line = on_line, .exited = agent_exited})) {
			agent_fail("other", DRIVER_NO_SANDBOX, strerror(errno));
			return;
		}
	}
	if (!child || !renewal_await(on_renewed))
		start_agents_turn(!child);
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
	if (turn.holds) /* a queued steer could outlive the abort, so make on_event end the agent */
		agent_hold_turn();
	if (turn.running)
		agent->abort();
	timer_start(&deadline, turn.running ? ABORT_TIMEOUT : 0, abort_by_force, NULL);
}

static void steer_turn(const char *text)
{
	turn.steers_unanswered++;
	if (!agent_request_is("prompt") || turn.aborted || turn.failed)
		agent_report_steer(false);
	else if (turn.running)
		agent->steer(text);
	else
		strings_add(&turn.early_steers, text);
}

static void serve(const cJSON *request)
{
	const char *type = json_text(request, "type");
	if (agent->serve && !agent_request && agent->serve(request))
		return;
	if (text_equal(type, "steer")) {
		steer_turn(json_text(request, "text"));
	} else if (text_equal(type, "answer")) {
		questions_answer(request);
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
		session_files_import(provider, &agent->files, json_text(request, "session"));
	} else if (text_equal(type, "sessions")) {
		session_files_list(provider, &agent->files);
	} else if (text_equal(type, "delete") && agent->files.remove) {
		session_files_remove(provider, &agent->files, json_text(request, "session"));
	} else if (text_in(type, "prompt compact models check delete")) {
		agent_request = json_copy(request);
		begin_turn();
	}
}

void agent_report_model(const char *id, const char *label, cJSON *efforts)
{
	driver_emit(json_make("{type: model, id: %s, label: %s, efforts: %p}", id, label,
	                      efforts ? efforts : cJSON_CreateArray()));
}

void agent_report_login(bool logged_in)
{
	autofree char *text = format("%s starts, and is logged in.", agent_title());
	if (logged_in)
		agent_done(text);
	else
		agent_fail("login", "%s is not logged in", agent_title());
}

int agent_main(int argc, char **argv, const struct agent *kind)
{
	agent = kind;
	rpc_reset(agent->id_key);
	provider = kind->provider ? kind->provider : getenv("CLAW_PROVIDER");
	cJSON *command = driver_open(argc, argv, provider);
	agent_manifest = provider ? manifest_find(DRIVER_MANIFESTS, provider) : NULL;
	if (!agent_manifest)
		die(EX_USAGE, "CLAW_PROVIDER must name an agent that has a manifest");
	if (json_is(command, "type", "terminal")) {
		agent_request = command;
		driver_exec(command_line().items);
	}
	renewal_open(driver_workspace(), provider);
	return driver_run(serve);
}
