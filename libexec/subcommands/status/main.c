/* `claw status`: what runs, how each channel fares and what is queued. */
#include "access/access.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "problems.h"
#include "store/queue/queue.h"
#include "store/queue/scan.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "store/stage/supervisor.h"
#include "usage_limits.h"
#include "workspace/conversation.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define SHOWN_UNITS 60
#define SETTLE_WITHIN (5 * SECOND)

static const char usage[] = "usage: status [--json | --mode | --settled]\n"
                            "  --mode     print only supervised, pipeline or stopped\n"
                            "  --settled  first give a starting claw a few seconds to come up\n";

static double age_of(const char *path)
{
	struct stat status;
	return stat(path, &status) ? 0 : difftime(clock_now() / SECOND, status.st_ctime);
}

static void count(void *context, const struct place *place)
{
	cJSON *status = context, *counts = json_get(status, "queue");
	autofree char *queue = queue_path(place->queue);
	if (place->for_agent && text_starts(place->queue, "spool/") && lock_held(queue))
		json_set_number(status, "pipelineUptime", age_of(queue));
	const char *state = place->for_chat ? "sending" : place->state;
	json_add_number(counts, state, (double)place->names.count);
}

static bool polls(const char *channel)
{
	return setting("channels.%s.poll_timeout", channel) &&
	       !setting("channels.%s.webhook_url", channel);
}

static cJSON *describe_channel(const char *name, bool can_store)
{
	cJSON *channel = health_read(name);
	long long contact = json_integer(channel, "lastContact");
	if (contact)
		json_set_number(channel, "pollAge", (double)(clock_now() - contact) / SECOND);
	if (!can_store && json_is(channel, "state", "ok")) { /* it cannot write its health either */
		json_set_string(channel, "state", "trouble");
		json_set_string(channel, "detail", "it cannot store messages");
	}
	autofree char *advice = access_owner(name) ? NULL : access_pairing_advice(name);
	json_set_string(channel, "advice", advice);
	return channel;
}

/* The workspace in which the status was asked for, if guests may read it there; or NULL. */
static const char *shared_workspace(void)
{
	const char *name = getenv("CLAW_WORKSPACE");
	return name && text_is_name(name) && workspace_is_shared(name) ? name : NULL;
}

static cJSON *describe_turns(void)
{
	autofree char *directory = home_path("state/workspaces");
	autostrings struct strings names = {0};
	cJSON *turns = cJSON_CreateArray();
	if (shared_workspace())
		strings_add(&names, shared_workspace());
	else
		directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = workspace_state(names.items[i], "turn.json");
		autojson cJSON *record = workspace_turn(names.items[i]);
		autofree char *start = text_clip(record_message(record), SHOWN_UNITS);
		if (record)
			cJSON_AddItemToArray(turns,
			                     json_make("{workspace: %s, id: %s, age: %f, message: %s}",
			                               names.items[i], record_id(record), age_of(path), start));
	}
	return turns;
}

/* The project of the workspace in which the status was asked for, if it has one. */
static cJSON *describe_project(void)
{
	autoproject struct project project = project_of(conversation_workspace());
	return project.desk ? json_make("{desk: %s, inPlace: %p}", project.desk,
	                                cJSON_CreateBool(project.in_place))
	                    : NULL;
}

static cJSON *describe(void)
{
	autofree char *supervisor = supervisor_path(), *request = home_path(RESTART_REQUEST);
	autofree char *provider = conversation_provider(conversation_workspace());
	autofree char *model = conversation_setting(conversation_workspace(), conversation_topic(),
	                                            "models.%s.model", provider);
	bool running = lock_held(supervisor);
	cJSON *status = json_make(
	    "{running: %p, agent: {provider: %s, model: %s}, channels: {},"
	    " queue: {waiting: 0, running: 0, sending: 0, offered: 0, failed: 0, skipped: 0}}",
	    cJSON_CreateBool(running), provider, model);
	if (running)
		json_set_number(status, "uptime", age_of(supervisor));
	if (running && file_exists(request))
		json_set(status, "restarting", cJSON_CreateTrue());
	cJSON *problems = cJSON_AddArrayToObject(status, "problems");
	bool can_store = problems_with_disk(problems);
	if (running)
		problems_with_stages(problems);
	problems_with_sandbox(problems);
	problems_with_projects(problems);
	json_each (name, setting("channels.enabled"))
		json_set(json_get(status, "channels"), name->valuestring,
		         describe_channel(name->valuestring, can_store));
	json_set(status, "project", describe_project());
	json_set(status, "turns", describe_turns());
	if (!shared_workspace())
		limits_describe(status);
	queue_scan(count, status);
	if (running || json_get(status, "pipelineUptime"))
		problems_with_queues(problems);
	if (json_get(status, "pipelineUptime"))
		problems_with_filters(problems, json_integer(status, "pipelineUptime"));
	cJSON *queue = json_get(status, "queue");
	if (getenv("CLAW_CHANNEL") && json_integer(queue, "running")) /* do not count this /status */
		json_add_number(queue, "running", -1);
	return status;
}

static bool has_settled(const cJSON *status)
{
	json_each (problem, json_get(status, "problems"))
		if (strstr(problem->valuestring, STAGE_DOWN))
			return false;
	json_each (channel, json_get(status, "channels"))
		if (json_is(channel, "state", "starting") ||
		    (!json_true(channel, "running") && !json_get(channel, "detail")))
			return false;
	return json_true(status, "running") && !json_true(status, "restarting");
}

static char *span_in(const cJSON *object, const char *seconds)
{
	return clock_span((long long)(json_number(object, seconds) * SECOND));
}

static void print_channel(const cJSON *channel, bool supervised)
{
	autofree char *age = span_in(channel, "pollAge");
	autofree char *detail = text_one_line(json_text(channel, "detail"));
	printf("%s: %s%s%s", channel->string, json_text(channel, "state"), *detail ? ": " : "", detail);
	if (json_get(channel, "pollAge"))
		printf(" (last %s %s ago)", polls(channel->string) ? "poll" : "contact", age);
	putchar('\n');
	if (supervised && !json_true(channel, "running") && !*detail)
		printf("%s is not being heard: run 'claw restart'\n", channel->string);
	if (json_get(channel, "advice"))
		puts(json_text(channel, "advice"));
}

static const char *mode_of(const cJSON *status)
{
	if (json_true(status, "running"))
		return "supervised";
	return json_get(status, "pipelineUptime") ? "pipeline" : "stopped";
}

static void print_status(const cJSON *status)
{
	bool piped = text_equal(mode_of(status), "pipeline");
	autofree char *uptime = span_in(status, piped ? "pipelineUptime" : "uptime");
	if (piped || json_true(status, "running"))
		printf("claw: running%s for %s\n", piped ? " as a pipeline" : "", uptime);
	else
		puts("claw: not running");
	if (json_true(status, "restarting"))
		puts("restart: waits for the running turns and commands to end");
	json_each (problem, json_get(status, "problems"))
		printf("problem: %s\n", problem->valuestring);
	printf("agent: %s%s%s\n", json_text(status, "agent.provider"),
	       json_get(status, "agent.model") ? " " : "", json_text(status, "agent.model"));
	limits_print(status);
	if (json_get(status, "project"))
		printf("project: %s, %s\n", json_text(status, "project.desk"),
		       json_true(status, "project.inPlace") ? "in place" : "in a checkout of its own");
	json_each (channel, json_get(status, "channels"))
		print_channel(channel, json_true(status, "running"));
	json_each (turn, json_get(status, "turns")) {
		autofree char *age = span_in(turn, "age");
		autofree char *start = text_one_line(json_text(turn, "message"));
		printf("turn in %s, for %s: %s\n", json_text(turn, "workspace"), age, start);
	}

	const char *separator = " ";
	fputs("queue:", stdout);
	json_each (state, json_get(status, "queue")) {
		if (state->valueint) {
			printf("%s%d %s", separator, state->valueint, state->string);
			separator = ", ";
		}
	}
	puts(*separator == ' ' ? " empty" : "");
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"json", no_argument, NULL, 'j'},
	                                        {"mode", no_argument, NULL, 'm'},
	                                        {"settled", no_argument, NULL, 's'},
	                                        {0}};
	program_start_helper(argv, usage);
	int option = program_option(argc, argv, options);
	bool settled = option == 's';
	settings_open(NULL);

	autojson cJSON *status = describe();
	for (long long end = clock_steady() + SETTLE_WITHIN;
	     settled && !has_settled(status) && clock_steady() < end;) {
		poll(NULL, 0, 10);
		cJSON_Delete(status);
		status = describe();
	}
	if (option == 'j')
		json_puts(status);
	else if (option == 'm')
		puts(mode_of(status));
	else
		print_status(status);
	if (settled) /* the caller asks only whether claw has come up */
		return json_true(status, "running") ? EX_OK : EX_UNAVAILABLE;
	return program_flush();
}
