/*
 * Each message starts at on_message. A command is handled at once (control.c). Any other message
 * waits in its workspace's lane (lane.c), is checked again (admission.c), and gets a turn (turn.c)
 * with the workspace's driver (driver_process.c). Every message ends in outcome.c.
 */
#include "access/alert.h"
#include "admission.h"
#include "amend.h"
#include "answer_match.h"
#include "background.h"
#include "base/text/text.h"
#include "command_job.h"
#include "control.h"
#include "hold.h"
#include "lane.h"
#include "outcome.h"
#include "pin.h"
#include "plan.h"
#include "store/stage/inbox.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#define STOP_TIMEOUT (10 * SECOND)
#define GUEST_BACKLOG_MAX 100 /* in one workspace, so that one guest cannot crowd out the rest */

static const char usage[] =
    "usage: claw-run-agent [--no-keep | -q [--once [--stay]]]\n"
    "Give each record, or each line of plain text, to the agent, and print its reply.\n\n"
    "  -q, --queue  read queue/incoming and write queue/outgoing, not stdin and stdout\n"
    "  --once       exit when nothing waits\n"
    "  --stay       but not before stdin ends\n"
    "  --no-keep    keep no copy on disk\n";

static void forward_notice(struct item *item, const struct grant *grant)
{
	cJSON *outcome = record_outcome(item->record, record_message(item->record));
	json_set(outcome, "buttons", json_copy(json_get(item->record, "buttons")));
	outcome_commit(item, outcome, NULL, NULL);
}

static void report_doubtful(struct item *item, const struct grant *grant)
{
	outcome_interrupted(item, "This message may or may not have run: claw's pipeline ended, and a "
	                          "filter may have dropped it or passed it to another claw.");
}

static void report_crashed(struct item *item, const struct grant *grant)
{
	pin_record(item->record, grant);
	outcome_interrupted(item, "claw was interrupted while working on this message.");
}

static void report_backlog(struct item *item, const struct grant *grant)
{
	log_info("%s: refused: too many wait in %s", record_id(item->record), grant->workspace);
	outcome_reply(item,
	              "This will not be read, as %d messages are waiting here. Send it again later.",
	              GUEST_BACKLOG_MAX);
}

/* Words that were meant as an answer would otherwise get no response until the turn is over. */
static void await_turn(struct item *item, const struct grant *grant)
{
	const cJSON *record = item->record;
	if (grant->role == ROLE_OWNER && !json_get(record, "kind") && !json_get(record, "source") &&
	    answer_is_awaited(record) && lane_turn(grant->workspace))
		send_message(record_reply(record, "The question is still open, as this did not answer it. "
		                                  "The agent will get this message after its turn."));
	else if (lanes_finishing() && record_is_live(record))
		send_message(record_reply(record, "claw is about to restart. This will run after that."));
	hold_on_arrival(record, grant);
	lane_add(grant->workspace, item);
}

static void on_message(struct item *item)
{
	struct grant grant = authorize(item->record);
	item_handler *command;
	if (text_in(json_text(item->record, "kind"), "notice alert"))
		claim_and_handle(item, &grant, forward_notice);
	else if (grant.undecided)
		outcome_postpone(item, &grant);
	else if (grant.role == ROLE_STRANGER)
		claim_and_handle(item, &grant, outcome_refuse);
	else if (record_is_doubtful(item->record))
		claim_and_handle(item, &grant, report_doubtful);
	else if (item->claimed) /* by an earlier runner, which died */
		claim_and_handle(item, &grant, report_crashed);
	else if ((command = amend_handler(item->record, &grant)) ||
	         (command = control_handler(item->record, grant.role)) ||
	         (command = plan_choice_handler(item->record, &grant)))
		claim_and_handle(item, &grant, command);
	else if (grant.role == ROLE_GUEST && lane_waiting(grant.workspace) >= GUEST_BACKLOG_MAX)
		claim_and_handle(item, &grant, report_backlog);
	else
		await_turn(item, &grant);
}

static void on_broken_record(const char *reason)
{
	send_message(wiring.no_keep ? NULL : alert_set_aside(reason));
}

static void on_stop(void)
{
	stage_exit_within(STOP_TIMEOUT);
	inbox_close();
	command_jobs_close();
	lanes_close(EX_OK);
}

static void on_finish(void)
{
	lanes_finish(on_stop);
}

int main(int argc, char **argv)
{
	static struct consumer consumer = {
	    .stage = "run",
	    .lock = "incoming",
	    .takes_prompts = true,
	    .arrived = on_message,
	    .set_aside = on_broken_record,
	    .beginning = outbox_reoffer,
	    .settings_changed = holds_review,
	    .drained = lanes_close,
	    .may_sleep = lanes_at_rest,
	};
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){CONSUMER_OPTIONS, {0}});
	stage_start("queue", on_stop);
	stage_on_finish(on_finish);
	outbox_open(consumer.stage, BOUND_FOR_CHAT);
	background_recover();
	strings_add(&consumer.queues, "incoming");
	inbox_open(&consumer);
	return loop_run();
}
