#include "control.h"

#include "answer.h"
#include "base/text/text.h"
#include "command_job.h"
#include "lane.h"
#include "limit_command.h"
#include "queue_command.h"
#include "retry.h"
#include "store/record/chat_command.h"
#include "store/record/command_lookup.h"
#include "store/stage/stage.h"
#include "store/stage/supervisor.h"
#include "turn.h"
#include "turn_command.h"

#define DIGEST_LENGTH 16

static void refuse(struct item *item, const struct grant *grant)
{
	outcome_reply(item, "Only the owner can do that.");
}

static void abort_in_workspace(struct item *item, const char *workspace)
{
	bool was_asking = command_jobs_end_side_questions(item->record);
	struct turn *turn = lane_turn(workspace);
	size_t waiting = lane_waiting(workspace);
	if (!turn && was_asking)
		outcome_reply(item, "Ending it.");
	else if (!turn && waiting)
		outcome_reply(item, "Nothing is running. %zu message%s: see /queue.", waiting,
		              waiting == 1 ? " waits" : "s wait");
	else
		turn_abort(turn, item);
}

/* A Stop button names its turn, so that it can stop no later one. Other words are ignored. */
static void abort_turn(struct item *item, const struct grant *grant)
{
	autofree char *named = text_trim(xstrdup(chat_command_text(item->record)));
	if (strlen(named) != DIGEST_LENGTH || named[strspn(named, TEXT_DIGITS "abcdef")]) {
		abort_in_workspace(item, grant->workspace);
		return;
	}
	struct turn *turn = lanes_find_turn(named); /* the chat may have changed its workspace since */
	if (!turn)
		outcome_reply(item, "That turn has ended.");
	else if (grant->role != ROLE_OWNER && turn != lane_running(grant->workspace))
		refuse(item, grant);
	else
		turn_abort(turn, item);
}

static void abort_shell(struct item *item, const struct grant *grant)
{
	outcome_reply(item, command_jobs_end_shells(grant->workspace) ? "Ending it."
	                                                              : "No shell command is running.");
}

static void steer(struct item *item, const struct grant *grant)
{
	if (text_blank(chat_command_text(item->record)))
		outcome_reply(item, "Say what the agent should hear: /steer TEXT");
	else
		turn_steer(lane_turn(grant->workspace), item);
}

static void stop_claw(void *context)
{
	/* A runner that `claw chat` started has no supervisor, but `claw run` may be running too. */
	if (wiring.queued && !stage_supervised())
		supervisor_tell_to_stop();
	stage_quit();
}

static void quit(struct item *item, const struct grant *grant)
{
	outcome_commit(item, record_outcome(item->record, "Stopping."), stop_claw, NULL);
}

/* These need the runner's own state. Their files in libexec/commands hold their help. */
static const struct {
	const char *name;
	item_handler *handle; /* or NULL, if it is run as a turn */
} built_in[] = {
    {"abort", abort_turn},
    {"abort_bash", abort_shell},
    {"answer", answer_by_button},
    {"compact", NULL},
    {"limit", limit_command},
    {"queue", queue_command},
    {"quit", quit},
    {"retry", retry_command},
    {"steer", steer},
    {COMMAND_SHELL, command_job_start},
    {COMMAND_HIDDEN_SHELL, command_job_start},
};

item_handler *control_handler(const cJSON *record, enum role role)
{
	struct chat_command command;
	if (!chat_command_read(record, &command))
		return role == ROLE_OWNER ? answer_handler(record) : NULL;
	if (command.for_agent || turn_command_read(record, role).text)
		return NULL;
	autojson cJSON *file = command_find(command.name);
	bool allowed = role == ROLE_OWNER || json_true(file, "guests");
	for (size_t i = 0; i < COUNT(built_in); i++)
		if (text_equal(file ? json_text(file, "name") : command.name, built_in[i].name))
			return allowed ? built_in[i].handle : refuse;
	if (!file || (command.ambiguous && !allowed))
		return NULL;
	return allowed ? command_job_start : refuse;
}
