/* `claw ask`: puts a question to the owner, and prints the answer. */
#include "access/policy.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/question.h"
#include "store/queue/queue.h"
#include "store/settings/settings.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

#include <stdio.h>

#define NO_ANSWER 1
#define CHOICES_MAX 20
#define DEFAULT_TIMEOUT 3600

static const char usage[] =
    "usage: claw ask [--timeout SECONDS] [--multiple] QUESTION [CHOICE...]\n";

static void answered(void *context, const cJSON *answer)
{
	loop_exit(puts(json_text(answer, "text")) < 0 ? EX_IOERR : EX_OK);
}

static void timed_out(void *context)
{
	log_warn("no answer came in time");
	loop_exit(NO_ANSWER);
}

static void interrupted(void)
{
	loop_exit(NO_ANSWER);
}

/* An agent asks in the chat that it is answering, if anybody can answer there. */
static cJSON *route(const char *workspace)
{
	if (!workspace)
		return workspace_route(WORKSPACE_MAIN);
	autojson cJSON *turn = workspace_turn(workspace);
	return record_is_scripted(turn) ? workspace_route(workspace) : workspace_route_now(workspace);
}

/* Only an owner can answer. Free text is refused, or their next private message would leak. */
static void check_shared(const cJSON *chat, bool takes_text)
{
	struct grant grant = policy_decide(chat);
	if (!grant.group && grant.role != ROLE_OWNER)
		die(EX_NOPERM, "only an owner can answer this, and none is here: ask in your reply");
	if (!json_get(chat, "chatId") && takes_text)
		die(EX_NOPERM, "from a shared workspace, a question for the owner needs choices");
}

/* The sender's errors may name other chats, so a sandbox does not see them. */
static void send(const cJSON *message, bool confined)
{
	autofree char *queue = queue_outgoing(message);
	autofree char *sender = program_path("bin/claw-send");
	if (!queue_put(queue, message) ||
	    !child_start(&(struct child_plan){.argv = (char *[]){sender, "-q", "--once", NULL},
	                                      .shares_output = !confined}))
		die(EX_TEMPFAIL, "cannot send the question: %s", strerror(errno));
}

int main(int argc, char **argv)
{
	static int multiple;
	static const struct option options[] = {
	    {"timeout", required_argument, NULL, 't'}, {"multiple", no_argument, &multiple, true}, {0}};
	program_start_helper(argv, usage);
	program_set_name("claw ask");
	long seconds = DEFAULT_TIMEOUT;
	for (int option; (option = program_option(argc, argv, options)) != -1;) {
		if (option != 't')
			continue;
		char *end;
		seconds = strtol(optarg, &end, 10);
		if (*end || end == optarg || seconds < 0 || seconds > 365 * DAY / SECOND)
			die(EX_USAGE, "--timeout takes a number of seconds, or 0 to wait for ever");
	}
	if (optind == argc || text_blank(argv[optind]) || argc - optind > 1 + CHOICES_MAX)
		die(EX_USAGE, "give a question, and at most %d choices", CHOICES_MAX);

	settings_open("queue");
	loop_on_stop(interrupted);
	autojson cJSON *choices =
	    cJSON_CreateStringArray((const char *const *)argv + optind + 1, argc - optind - 1);
	const char *workspace = workspace_of_request();
	autojson cJSON *chat = route(workspace);
	if (workspace && workspace_is_shared(workspace))
		check_shared(chat, !json_first(choices));
	if (workspace)
		rate_limit_require_room(workspace, chat, false);
	autojson cJSON *message = NULL;
	struct question *question =
	    question_open(&(struct question_plan){.route = chat,
	                                          .text = argv[optind],
	                                          .choices = choices,
	                                          .multiple = multiple && json_first(choices),
	                                          .takes_text = !json_first(choices),
	                                          .workspace = workspace ? workspace : WORKSPACE_MAIN,
	                                          .answered = answered},
	                  &message);
	if (!question)
		die(EX_TEMPFAIL, "cannot open the question: %s", strerror(errno));
	send(message, workspace);
	static struct timer deadline;
	if (seconds)
		timer_start(&deadline, seconds * SECOND, timed_out, NULL);
	int status = loop_run();
	question_close(question);
	return status;
}
