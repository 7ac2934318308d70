#include "ending.h"

#include "approval.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "prompt.h"
#include "store/record/chat_command.h"
#include "task/unattended.h"
#include "workspace/workspace.h"

#include <unistd.h>

#define SESSION_LOST "(The last session could not be resumed, so this is a new one.)"
#define FAILURES_TO_OFFER_NEW 2
#define OPENING_UNITS 80

static void release(void *context)
{
	struct turn *turn = context;
	struct seat *seat = turn->seat;
	session_free(&turn->session);
	cJSON_Delete(turn->prompt);
	cJSON_Delete(turn->facts);
	free(turn);
	seat->turn = NULL;
	lock_release(seat->warm.lock);
	warm_rest(&seat->warm);
	seat->vacated.done(seat->vacated.context);
}

void ending_missed_by(struct item *steer)
{
	struct chat_command order;
	chat_command_read(steer->record, &order);
	cJSON *message = json_copy(steer->record);
	json_set_string(message, "message", order.text);
	json_set_string(message, "kind", "prompt");
	settle_as(steer, message);
}

static struct then conclude(struct turn *turn)
{
	autofree char *running = workspace_state(turn->grant.workspace, "turn.json");
	unlink(running);
	turn->over = true;
	timer_stop(&turn->deadline);
	progress_stop(&turn->progress);
	approvals_drop(&turn->seat->warm, NULL);
	for (struct item *steer; (steer = STAILQ_FIRST(&turn->steers));) {
		STAILQ_REMOVE_HEAD(&turn->steers, link);
		ending_missed_by(steer);
	}
	if (!turn->isolated)
		session_save_info(&turn->session, turn->facts);
	return (struct then){release, turn};
}

static void add_to(cJSON *facts, const char *key, double amount)
{
	json_set_number(facts, key, json_number(facts, key) + amount);
}

static void take_stock(struct turn *turn, const cJSON *usage, const char *answer)
{
	static const char *const sums[] = {"input", "output", "cost"}, *const levels[] = {"context",
	                                                                                  "window"};
	cJSON *facts = turn->facts;
	for (size_t i = 0; i < COUNT(sums); i++)
		add_to(facts, sums[i], json_number(usage, sums[i]));
	for (size_t i = 0; i < COUNT(levels); i++)
		if (json_number(usage, levels[i]))
			json_set_number(facts, levels[i], json_number(usage, levels[i]));
	add_to(facts, "turns", 1);
	json_set(facts, "failures", NULL);
	if (!answer || json_is(turn->prompt, "type", "compact"))
		return;

	const cJSON *record = turn->item->record;
	autofree char *opening = text_clip(record_message(record), OPENING_UNITS);
	if (!json_get(facts, "opening"))
		json_set_string(facts, "opening", opening);
	json_set_string(facts, "last", answer);
	workspace_add_history(turn->grant.workspace, "agent", answer);
}

void ending_done(struct turn *turn, const cJSON *event)
{
	const cJSON *record = turn->item->record, *usage = json_get(event, "usage");
	const char *said = json_text(event, "text"), *last = json_string(event, "last");
	autofree char *answer = unattended_answer(record, said, last ? last : said);
	cJSON *notice = unattended_ended(record, NULL, said, usage);
	take_stock(turn, usage, answer);
	prompt_heard(turn->prompt, turn->grant.workspace);

	autobuf struct buf text = {0};
	buf_puts(&text, turn->session_lost ? SESSION_LOST : "");
	if (answer)
		buf_paragraph(&text, text_blank(answer) ? "(The agent finished without a word.)" : answer);
	struct then then = conclude(turn);
	/* An empty outcome sends nothing, but it clears a preview away. */
	if (text.length || turn->progress.shown) {
		settle_with(turn->item, record_outcome(record, text.data), then);
	} else {
		log_info("%s: answered with silence", record_id(record));
		settle_silently(turn->item);
		release(turn);
	}
	settle_tell(notice);
}

void ending_failed(struct turn *turn, const char *cause, const char *why)
{
	bool maybe_the_session =
	    text_in(cause, "other timeout") && session_id(&turn->session) && !turn->isolated;
	add_to(turn->facts, "failures", maybe_the_session);
	json_set(turn->facts, "persona", NULL); /* it may never have arrived */
	bool offer = maybe_the_session && json_number(turn->facts, "failures") >= FAILURES_TO_OFFER_NEW;
	autofree char *text =
	    format("%s%s%s", turn->session_lost ? SESSION_LOST "\n\n" : "", why,
	           offer ? "\n\nThis session keeps failing. /new starts another." : "");
	settle_failed(turn->item, cause, text,
	              offer ? json_make("{label: %s, data: /new}", "New session") : NULL,
	              conclude(turn));
}

void ending_aborted(struct turn *turn)
{
	const cJSON *record = turn->item->record;
	size_t waiting = turn->seat->waiting_count;
	autofree char *text = waiting ? format("Stopped. %zu waiting message%s will still run.",
	                                       waiting, waiting == 1 ? "" : "s")
	                              : xstrdup("Stopped.");
	cJSON *outcome = record_outcome(record, text);
	json_set_string(outcome, "error", "aborted");
	autofree char *chat = record_chat(record);
	for (struct item *command; (command = STAILQ_FIRST(&turn->aborts));) {
		STAILQ_REMOVE_HEAD(&turn->aborts, link);
		autofree char *its_chat = record_chat(command->record);
		if (text_equal(chat, its_chat)) {
			settle_also(outcome, record_id(command->record));
			log_info("%s: answered", record_id(command->record));
			settle_silently(command);
		} else {
			settle_saying(command, "%s", text);
		}
	}
	log_info("%s: aborted", record_id(record));
	cJSON *notice = unattended_ended(record, "aborted", text, NULL);
	json_set(turn->facts, "persona", NULL);
	settle_with(turn->item, outcome, conclude(turn));
	settle_tell(notice);
}
