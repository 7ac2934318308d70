#include "control.h"

#include "base/process/program.h"
#include "base/text/text.h"
#include "command_job.h"
#include "lane.h"
#include "outcome.h"
#include "store/question.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/record/chat_command.h"
#include "store/record/menu.h"
#include "store/stage/stage.h"
#include "store/stage/supervisor.h"
#include "turn.h"

#include <unistd.h>

typedef void handler(struct item *item, const struct grant *grant);

static const char *text_of(const struct item *item)
{
	struct chat_command order;
	chat_command_read(item->record, &order);
	return order.text;
}

static struct turn *live_turn(const struct grant *grant)
{
	struct lane *lane = lane_find(grant->workspace);
	if (lane) /* the message that is meant may have come in the same read */
		lane_catch_up(lane);
	return lane && lane->seat.turn && !lane->seat.turn->over ? lane->seat.turn : NULL;
}

static void abort_turn(struct item *item, const struct grant *grant)
{
	struct turn *turn = live_turn(grant);
	const char *chat = json_string(item->record, "chatId");
	if (turn &&
	    (!json_true(item->record, "ownTurn") || json_is(turn->item->record, "chatId", chat)))
		turn_abort(turn, item);
	else
		settle_saying(item, "Nothing is running.");
}

static void abort_shell(struct item *item, const struct grant *grant)
{
	settle_saying(item, commands_end_shells(grant->workspace) ? "Ending it."
	                                                          : "No shell command is running.");
}

static void steer(struct item *item, const struct grant *grant)
{
	if (text_blank(text_of(item)))
		settle_saying(item, "Say what the agent should hear: /steer TEXT");
	else
		turn_steer(live_turn(grant), item);
}

struct retrier {
	const cJSON *record;
	bool owner;
};

static bool may_retry(const cJSON *failure, const void *context)
{
	const struct retrier *asker = context;
	const char *chat = json_string(failure, "chatId");
	/* Each terminal has a chat id of its own, and a task's answer goes to the owner without one. */
	bool here =
	    json_is(asker->record, "channel", CHANNEL_CLI) ||
	    (chat ? json_is(asker->record, "chatId", chat) : !json_true(asker->record, "group"));
	return here && json_is(failure, "failure.queue", "incoming") &&
	       json_is(failure, "channel", record_channel(asker->record)) &&
	       text_equal(json_string(failure, "threadId"), json_string(asker->record, "threadId")) &&
	       (asker->owner || json_is(failure, "senderId", json_string(asker->record, "senderId"))) &&
	       settle_grant(failure).role != ROLE_STRANGER;
}

static void retry(struct item *item, const struct grant *grant)
{
	autofree char *path =
	    failed_newest(may_retry, &(struct retrier){item->record, grant->role == ROLE_OWNER});
	autofree char *error = NULL;
	cJSON *record = path ? queue_read(path, &error) : NULL;
	if (!record) {
		settle_saying(item, "There is nothing to retry.");
		return;
	}
	if (json_is(record, "channel", CHANNEL_CLI))
		json_set_string(record, "chatId", json_string(item->record, "chatId"));
	if (settle_as(item, record))
		unlink(path);
}

static void press(struct item *item, const struct grant *grant)
{
	autostrings struct strings words = {0};
	strings_split(&words, text_of(item), TEXT_SPACE);
	autofree char *confirmation =
	    words.count == 2 ? question_press(words.items[0], strtol(words.items[1], NULL, 10)) : NULL;
	settle_saying(item, "%s", confirmation ? confirmation : "That question is no longer open.");
}

static void reply_to_question(struct item *item, const struct grant *grant)
{
	autofree char *confirmation = question_reply(item->record);
	settle_saying(item, "%s", confirmation ? confirmation : "That question is no longer open.");
}

static void stop_claw(void *context)
{
	if (wiring.queued && !stage_supervised()) /* as `claw chat`'s runner, we stand in for its own */
		supervisor_tell_to_stop();
	stage_quit();
}

static void quit(struct item *item, const struct grant *grant)
{
	settle_with(item, record_outcome(item->record, "Stopping."), (struct then){stop_claw, NULL});
}

static void run_shell(struct item *item, const struct grant *grant)
{
	autofree char *path = program_path("libexec/claw/run-shell");
	command_run(item, grant, path);
}

static cJSON *find_command_file(const char *name)
{
	static const char *const aliases[][2] = {{"start", "help"}, {"clear reset", "new"}};
	for (size_t i = 0; i < COUNT(aliases); i++)
		if (text_in(name, aliases[i][0]))
			name = aliases[i][1];
	return command_find(name);
}

static void run_file(struct item *item, const struct grant *grant)
{
	struct chat_command order;
	chat_command_read(item->record, &order);
	autojson cJSON *command = find_command_file(order.name);
	command_run(item, grant, json_text(command, "path"));
}

static void refuse(struct item *item, const struct grant *grant)
{
	settle_saying(item, "Only the owner can do that.");
}

/* These need the runner's own state. Their files only bring them here from a terminal. */
static const struct {
	const char *name;
	handler *handle; /* or NULL for a turn of its own */
} built_in[] = {
    {"abort", abort_turn},
    {"abort_bash", abort_shell},
    {"answer", press},
    {"compact", NULL},
    {"quit", quit},
    {"retry", retry},
    {"steer", steer},
    {COMMAND_SHELL, run_shell},
    {COMMAND_HIDDEN_SHELL, run_shell},
};

static handler *handler_for(const struct item *item, bool owner)
{
	struct chat_command order;
	if (!chat_command_read(item->record, &order))
		return owner && question_takes(item->record) ? reply_to_question : NULL;
	autojson cJSON *command = find_command_file(order.name);
	bool allowed = owner || json_true(command, "guests");
	for (size_t i = 0; i < COUNT(built_in); i++)
		if (text_equal(order.name, built_in[i].name))
			return allowed ? built_in[i].handle : refuse;
	if (!command || (order.ambiguous && !allowed))
		return NULL;
	return allowed ? run_file : refuse;
}

bool control_take(struct item *item, const struct grant *grant)
{
	handler *handle = handler_for(item, grant->role == ROLE_OWNER);
	if (handle)
		settle_claim(item, grant, handle);
	return handle;
}
