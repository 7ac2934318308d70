#include "driver/agent.h"

#include "base/log.h"
#include "base/text/text.h"
#include "driver/agent_turn.h"
#include "driver/background.h"
#include "driver/driver.h"
#include "driver/provider.h"
#include "driver/questions.h"
#include "driver/renewal.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

static void on_event(cJSON *event);

struct transcript agent_transcript = {.emit = on_event};
const struct agent *agent_kind;
const cJSON *agent_manifest;
cJSON *agent_request;
bool agent_auto_approves;
char *agent_memory;

static const char *provider;
static char *session; /* the one that the agent has open */

bool agent_request_is(const char *types)
{
	return agent_request && text_in(json_text(agent_request, "type"), types);
}

const char *agent_title(void)
{
	return provider_title(provider);
}

static void on_event(cJSON *event)
{
	if (json_is(event, "type", "session"))
		replace(&session, xstrdup(json_text(event, "id")));
	agent_turn_take_event(event);
}

static void on_line(void *context, const char *line, size_t length)
{
	autojson cJSON *parsed = line ? json_parse(line, length, NULL) : NULL;
	if (!line)
		log_warn("skipped a line from %s over the limit of %zu MiB", agent_title(),
		         STREAM_LINE_MAX >> 20);
	if (!cJSON_IsObject(parsed) || driver_agent()->ending)
		return;
	agent_kind->on_line(parsed);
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
	rpc_reset(agent_kind->id_key);
	questions_withdraw(NULL);
	background_lost();
	renewal_cancel();
	renewal_keep(false);
	bool unexpected = !agent_turn_end_if_failed() && !child->ending;
	if (unexpected && child->status == 127)
		agent_fail("missing", "cannot find the program %s, or what runs it (%s)", agent_program(),
		           reason);
	else if (unexpected)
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
	agent_kind->arguments(&argv);
	return argv;
}

static void start_agents_turn(bool fresh)
{
	agent_turn_expect_response();
	agent_auto_approves = json_is(agent_request, "approvals", "never");
	replace(&agent_memory, xstrdup(json_string(agent_request, "memory")));
	agent_kind->begin(fresh);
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
		model_reset(&agent_kind->model);
		if (!driver_launch(
		        (struct child_plan){.argv = argv.items, .line = on_line, .exited = agent_exited})) {
			agent_fail("other", DRIVER_NO_SANDBOX, strerror(errno));
			return;
		}
	}
	if (!child || !renewal_await(on_renewed))
		start_agents_turn(!child);
}

static void serve(const cJSON *request)
{
	const char *type = json_text(request, "type");
	if (agent_kind->serve && !agent_request && agent_kind->serve(request))
		return;
	if (text_equal(type, "steer")) {
		agent_turn_steer(json_text(request, "text"));
	} else if (text_equal(type, "answer")) {
		questions_answer(request);
	} else if (text_equal(type, "abort")) {
		agent_turn_abort();
	} else if (agent_request && text_in(type, "prompt compact")) {
		log_warn("a %s came before the last turn had ended, and is ignored", type);
	} else if (text_equal(type, "compact") && !json_get(request, "session")) {
		agent_done(NOTHING_TO_COMPACT);
	} else if (text_equal(type, "prompt") && text_blank(json_text(request, "text")) &&
	           text_blank(json_text(request, "context")) &&
	           !json_first(json_get(request, "images"))) {
		driver_fail("other", "the message is empty");
	} else if (text_equal(type, "import")) {
		session_files_import(provider, &agent_kind->files, json_text(request, "session"));
	} else if (text_equal(type, "sessions")) {
		session_files_list(provider, &agent_kind->files);
	} else if (text_equal(type, "delete") && agent_kind->files.remove) {
		session_files_remove(provider, &agent_kind->files, json_text(request, "session"));
	} else if (text_in(type, "prompt compact models check delete")) {
		agent_request = json_copy(request);
		begin_turn();
	}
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
	agent_kind = kind;
	rpc_reset(kind->id_key);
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
