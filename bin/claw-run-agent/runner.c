#include "runner.h"

#include "access/alert.h"
#include "background.h"
#include "base/text/text.h"
#include "command_job.h"
#include "control.h"
#include "lane.h"
#include "outcome.h"
#include "store/settings/settings.h"
#include "store/stage/inbox.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#define STOP_WITHIN (10 * SECOND)
#define WAITING_FOR_GUESTS 100 /* in one workspace, so that one guest cannot crowd out the rest */

static int exit_status;

static void pass_on(struct item *item, const struct grant *grant)
{
	settle_saying(item, "%s", record_message(item->record));
}

static void report_interrupted(struct item *item, const struct grant *grant)
{
	settle_failed(item, "interrupted", "claw was interrupted while working on this message.", NULL,
	              (struct then){0});
}

static void ask_first(struct item *item, const struct grant *grant)
{
	settle_failed(
	    item, "interrupted",
	    "This message has not run: claw's pipeline ended, and a filter may have dropped it.", NULL,
	    (struct then){0});
}

static void turn_away(struct item *item, const struct grant *grant)
{
	log_info("%s: refused: too many wait in %s", record_id(item->record), grant->workspace);
	settle_saying(item,
	              "This will not be read, as %d messages are waiting here. Send it again later.",
	              WAITING_FOR_GUESTS);
}

static void line_up(struct item *item, const struct grant *grant)
{
	const struct lane *lane = lane_find(grant->workspace);
	if (grant->role == ROLE_GUEST && lane && lane->seat.waiting_count >= WAITING_FOR_GUESTS)
		settle_claim(item, grant, turn_away);
	else
		lane_add(grant->workspace, item);
}

static void arrived(struct item *item)
{
	struct grant grant = settle_grant(item->record);
	if (text_in(json_text(item->record, "kind"), "notice alert"))
		settle_claim(item, &grant, pass_on);
	else if (grant.undecided)
		settle_later(item, &grant);
	else if (grant.role == ROLE_STRANGER)
		settle_claim(item, &grant, settle_refused);
	else if (record_is_doubtful(item->record))
		settle_claim(item, &grant, ask_first);
	else if (item->claimed)
		settle_claim(item, &grant, report_interrupted);
	else if (!control_take(item, &grant))
		line_up(item, &grant);
}

static void set_aside(const char *reason)
{
	settle_tell(wiring.no_keep ? NULL : alert_set_aside(reason));
}

static void all_quiet(void)
{
	outbox_close(exit_status);
}

static void drained(int status)
{
	exit_status = status;
	lanes_close(all_quiet);
}

static void give_up_waiting(void *context)
{
	loop_exit(EX_TEMPFAIL);
}

static void stop(void)
{
	static struct timer deadline;
	if (deadline.running)
		return;
	timer_start(&deadline, STOP_WITHIN, give_up_waiting, NULL);
	inbox_close();
	commands_close();
	lanes_close(all_quiet);
}

int runner_run(void)
{
	static struct consumer consumer = {
	    .stage = "run",
	    .lock = "incoming",
	    .takes_prompts = true,
	    .arrived = arrived,
	    .set_aside = set_aside,
	    .beginning = outbox_reoffer,
	    .drained = drained,
	};
	stage_start("queue", stop);
	outbox_open(consumer.stage, BOUND_FOR_CHAT);
	background_recover();
	strings_add(&consumer.queues, "incoming");
	inbox_open(&consumer);
	return loop_run();
}
