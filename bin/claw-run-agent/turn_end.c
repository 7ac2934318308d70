/* How a turn ends: what is saved of it, and its one outcome. */
#include "turn_private.h"

#include "approval.h"
#include "base/log.h"
#include "base/text/text.h"
#include "consult.h"
#include "driver_process.h"
#include "handover.h"
#include "hold.h"
#include "lane.h"
#include "outcome.h"
#include "pictures.h"
#include "prompt.h"
#include "task/run_record.h"
#include "unattended.h"
#include "workspace/workspace.h"

#include <unistd.h>

#define SESSION_LOST "(The last session could not be resumed, so this is a new one.)"
#define FAILURES_TO_OFFER_NEW 2
#define OPENING_UNITS 80

/* Each turn_finish_ function calls this, then commits the outcome, and then calls end_turn. */
static void clean_up(struct turn *turn)
{
	autofree char *path = workspace_state(turn->grant.workspace, "turn.json");
	unlink(path);
	turn->finished = true;
	timer_stop(&turn->deadline);
	progress_stop(&turn->progress);
	approvals_cancel(turn->driver, NULL);
	plan_end_turn(turn->plan, turn->item->record, turn->grant.workspace);
	while (!STAILQ_EMPTY(&turn->steers))
		turn_answer_oldest_steer(turn, false);
	if (!turn->isolated)
		session_save_info(&turn->session, turn->info);
}

static void free_turn(void *context)
{
	autofree struct turn *turn = context;
	driver_process_detach(turn->driver);
	lane_turn_ended(turn->grant.workspace);
	session_free(&turn->session);
	cJSON_Delete(turn->prompt);
	cJSON_Delete(turn->info);
	cJSON_Delete(turn->step.address);
}

static void end_turn(void *context)
{
	turn_step_run(&((struct turn *)context)->step, "after", free_turn);
}

static void add_usage(cJSON *info, const cJSON *usage)
{
	static const char *const totals[] = {"input", "output", "cost"};
	static const char *const gauges[] = {"context", "window"};
	for (size_t i = 0; i < COUNT(totals); i++)
		json_add_number(info, totals[i], json_number(usage, totals[i]));
	for (size_t i = 0; i < COUNT(gauges); i++)
		if (json_number(usage, gauges[i]))
			json_set_number(info, gauges[i], json_number(usage, gauges[i]));
	json_add_number(info, "turns", 1);
}

static void save_answer(struct turn *turn, const char *answer)
{
	autofree char *opening = text_clip(record_message(turn->item->record), OPENING_UNITS);
	if (!json_get(turn->info, "opening"))
		json_set_string(turn->info, "opening", opening);
	json_set_string(turn->info, "last", answer);
	workspace_add_history(turn->grant.workspace, "agent", answer);
	if (!turn->isolated)
		handover_note_answer(turn->prompt, turn->item->record, &turn->session, answer);
}

static void commit_with_changes(void *context)
{
	struct turn *turn = context;
	outcome_commit(turn->item, turn->answer, free_turn, turn);
}

/* An answer waits for the step after the turn only if a script has asked for its details. */
static void commit_answer(void *context, cJSON *outcome)
{
	struct turn *turn = context;
	turn->answer = outcome;
	turn->step.details = json_get(outcome, "details");
	if (turn->step.details)
		turn_step_run(&turn->step, "after", commit_with_changes);
	else
		outcome_commit(turn->item, outcome, end_turn, turn);
}

static cJSON *details_of(const struct turn *turn, const cJSON *usage)
{
	if (!json_true(turn->item->record, "details"))
		return NULL;
	return json_make("{provider: %s, model: %s, session: %s, usage: %p, changed: %p}",
	                 turn->session.provider, json_string(turn->prompt, "model"),
	                 session_id(&turn->session), json_copy(usage),
	                 json_copy(json_get(turn->item->record, "changed")));
}

void turn_finish_answered(struct turn *turn, const cJSON *event)
{
	const cJSON *record = turn->item->record, *usage = json_get(event, "usage");
	const char *said = json_text(event, "text");
	autofree char *answer = is_unattended(record)
	                            ? unattended_answer(record, said, json_text(event, "last"))
	                            : xstrdup(said);
	cJSON *notice = count_turn(record, NULL, said, usage);
	add_usage(turn->info, usage);
	json_set(turn->info, "failures", NULL);
	refusal_end(turn_agent(turn));
	if (answer && !json_is(turn->prompt, "type", "compact"))
		save_answer(turn, answer);
	prompt_delivered(turn->prompt, record, turn->grant.workspace);
	consult_keep(record, &turn->grant, said);

	autobuf struct buf text = {0};
	buf_puts(&text, turn->session_lost ? SESSION_LOST : "");
	if (answer)
		buf_paragraph(&text, text_blank(answer) ? "(The agent finished without a word.)" : answer);
	clean_up(turn);
	/* An outcome with no text sends nothing, but it does remove a preview from the chat. */
	if (text.length || turn->progress.shown) {
		cJSON *outcome = record_outcome(record, text.data);
		json_set(outcome, "details", details_of(turn, usage));
		plan_answered(turn->plan, outcome, turn->grant.workspace);
		pictures_attach(outcome, turn->grant.workspace, commit_answer, turn);
	} else {
		log_info("%s: answered with silence", record_id(record));
		outcome_none(turn->item);
		end_turn(turn);
	}
	send_message(notice);
}

void turn_finish_failed(struct turn *turn, const char *cause, const char *why)
{
	bool session_suspect =
	    text_in(cause, "other timeout") && session_id(&turn->session) && !turn->isolated;
	json_add_number(turn->info, "failures", session_suspect);
	prompt_resend_memory(turn->info);
	bool offer = session_suspect && json_number(turn->info, "failures") >= FAILURES_TO_OFFER_NEW;
	autofree char *text =
	    format("%s%s%s", turn->session_lost ? SESSION_LOST "\n\n" : "", why,
	           offer ? "\n\nThis session keeps failing. /new starts another." : "");
	cJSON *buttons = offer ? json_make("[{label: %s, data: /new}]", "New session") : NULL;
	clean_up(turn);
	outcome_fail(turn->item, cause, text, buttons, end_turn, turn);
}

/* Puts the message back with the files that its turn has changed so far, which a script wants. */
static void put_back_with_changes(void *context)
{
	struct turn *turn = context;
	if (!item_put_back(turn->item)) {
		outcome_fail(turn->item, "quota", "The agent refused this, and it cannot be kept waiting.",
		             NULL, free_turn, turn);
		return;
	}
	lane_add(turn->grant.workspace, turn->item);
	free_turn(turn);
}

bool turn_finish_refused(struct turn *turn, const char *said)
{
	struct item *item = turn->item;
	if (!hold_can_retry(item, &turn->grant))
		return false;
	handover_note_cut(item->record, &turn->session, turn->worked || *said, said);
	turn->step.details = json_true(item->record, "details") ? item->record : NULL;
	if (!turn->step.details && !item_put_back(item))
		return false;
	log_info("%s: refused by %s", record_id(item->record), turn->session.provider);
	prompt_resend_memory(turn->info);
	clean_up(turn);
	if (turn->step.details) {
		turn_step_run(&turn->step, "after", put_back_with_changes);
	} else {
		lane_add(turn->grant.workspace, item);
		end_turn(turn);
	}
	return true;
}

void turn_finish_aborted(struct turn *turn)
{
	const cJSON *record = turn->item->record;
	size_t waiting = lane_waiting(turn->grant.workspace);
	autofree char *text = waiting ? format("Stopped. %zu waiting message%s will still run.",
	                                       waiting, waiting == 1 ? "" : "s")
	                              : xstrdup("Stopped.");
	cJSON *outcome = record_outcome(record, text);
	json_set_string(outcome, "error", "aborted");
	for (struct item *command; (command = STAILQ_FIRST(&turn->aborts));) {
		STAILQ_REMOVE_HEAD(&turn->aborts, link);
		if (record_same_chat(record, command->record)) { /* one "Stopped." is enough for a chat */
			outcome_also_settles(outcome, record_id(command->record));
			log_info("%s: answered", record_id(command->record));
			outcome_none(command);
		} else {
			outcome_reply(command, "%s", text);
		}
	}
	log_info("%s: aborted", record_id(record));
	cJSON *notice = count_turn(record, "aborted", text, NULL);
	prompt_resend_memory(turn->info);
	clean_up(turn);
	outcome_commit(turn->item, outcome, end_turn, turn);
	send_message(notice);
}
