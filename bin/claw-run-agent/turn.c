#include "turn.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "ending.h"
#include "prompt.h"
#include "store/record/chat_command.h"
#include "store/settings/settings.h"
#include "task/unattended.h"
#include "workspace/workspace.h"

#include <unistd.h>

#define POLITE_ABORT 300 /* lets the agent close its session's record of the turn */

static void end_driver(void *context)
{
	warm_end(&((struct turn *)context)->seat->warm);
}

/* Only the end of the driver proves that every tool has ended. */
void turn_stop(struct turn *turn, enum stop why)
{
	if (turn->over && why == STOP_SHUTDOWN)
		end_driver(turn);
	if (turn->over || turn->stop)
		return;
	turn->stop = why;
	warm_tell(&turn->seat->warm, json_make("{type: abort}"));
	timer_start(&turn->deadline, POLITE_ABORT, end_driver, turn);
}

void turn_abort(struct turn *turn, struct item *command)
{
	STAILQ_INSERT_TAIL(&turn->aborts, command, link);
	turn_stop(turn, STOP_ABORT);
}

void turn_steer(struct turn *turn, struct item *command)
{
	if (!turn || !turn->prompted || turn->stop) {
		ending_missed_by(command);
		return;
	}
	struct chat_command order;
	chat_command_read(command->record, &order);
	STAILQ_INSERT_TAIL(&turn->steers, command, link);
	warm_tell(&turn->seat->warm, json_make("{type: steer, text: %s}", order.text));
}

static void hear_steered(struct turn *turn, bool joined)
{
	struct item *command = STAILQ_FIRST(&turn->steers);
	if (!command)
		return;
	STAILQ_REMOVE_HEAD(&turn->steers, link);
	if (joined)
		settle_saying(command, "The agent has it.");
	else
		ending_missed_by(command);
}

static void send_prompt(struct turn *turn)
{
	struct warm *warm = &turn->seat->warm;
	cJSON_Delete(turn->facts);
	turn->facts = session_info(&turn->session); /* first, as every ending saves them */
	if (json_get(turn->prompt, "unsaved")) {    /* a turn that fails keeps its files */
		autofree char *why = format("An attached file cannot be saved in the workspace: %s.",
		                            json_text(turn->prompt, "unsaved"));
		ending_failed(turn, "upload", why);
		return;
	}
	if (warm->driver && !warm_fits(warm, &turn->session)) {
		end_driver(turn); /* we come back here when it has gone */
		return;
	}
	if (!warm->driver && !warm_start(warm, &turn->session)) {
		autofree char *why =
		    format("The driver for %s cannot run: %s.", turn->session.provider, strerror(errno));
		ending_failed(turn, "missing", why);
		return;
	}
	const cJSON *record = turn->item->record;
	prompt_place(turn->prompt, record, &turn->grant, &turn->session, turn->facts);
	warm_tell(warm, json_copy(turn->prompt));
	turn->prompted = true;

	const char *sender = json_string(record, "sender");
	log_info("%s: running in %s", record_id(record), warm->workspace);
	if (!turn->session_lost && !json_is(record, "source", "heartbeat"))
		workspace_add_history(warm->workspace, sender ? sender : "owner", record_message(record));
	cJSON_Delete(warm->route);
	warm->route = json_copy(record);
	warm->owner_listens = turn->grant.role == ROLE_OWNER && !json_get(record, "source") &&
	                      !record_is_scripted(record);
}

static void hear_session(struct turn *turn, const char *id)
{
	if (turn->isolated || !text_is_name(id) || text_equal(id, turn->session.ref))
		return;
	if (!session_started(&turn->session, id))
		log_warn("cannot save the session of %s: %s", turn->grant.workspace, strerror(errno));
	warm_rebase(&turn->seat->warm, &turn->session);
}

static void hear_failure(struct turn *turn, const cJSON *event)
{
	const char *cause = json_string(event, "cause");
	if (text_equal(cause, "session") && !turn->session_lost) {
		turn->session_lost = true;
		turn->prompted = false;
		session_switch(&turn->session, NULL);
		end_driver(turn);
		return;
	}
	autobuf struct buf why = {0};
	const char *said = json_text(event, "said");
	if (*said && !json_get(turn->item->record, "source")) /* unattended work shows only answers */
		buf_printf(&why, "%s\n\n", said);
	buf_printf(&why, "%s: %s",
	           text_equal(cause, "login")   ? "The agent is not logged in"
	           : text_equal(cause, "quota") ? "The agent has reached a quota or rate limit"
	                                        : "The agent failed",
	           json_text(event, "text"));
	buf_paragraph(&why, json_text(event, "advice"));
	if (text_equal(cause, "login")) /* a new process reads the new login */
		end_driver(turn);
	ending_failed(turn, cause ? cause : "other", why.data);
}

void turn_hear(struct turn *turn, const cJSON *event)
{
	const char *type = json_text(event, "type");
	if (turn->over || !turn->prompted)
		return;
	if (text_in(type, "text tool note"))
		progress_hear(&turn->progress, event);
	else if (text_equal(type, "session"))
		hear_session(turn, json_text(event, "id"));
	else if (text_equal(type, "steered"))
		hear_steered(turn, json_true(event, "ok"));
	else if (text_equal(type, "done") && !turn->stop)
		ending_done(turn, event);
	else if (text_equal(type, "failed") && !turn->stop)
		hear_failure(turn, event);
	else if (text_in(type, "done failed"))
		end_driver(turn);
}

void turn_driver_gone(struct turn *turn, const char *complaint)
{
	if (turn->over)
		return;
	autofree char *limit = clock_span(setting_count("models.turn_timeout") * SECOND);
	autofree char *late = format("The agent was stopped after %s (models.turn_timeout).", limit);
	autofree char *gone = format("The agent's driver ended with %s.", complaint);
	if (!STAILQ_EMPTY(&turn->aborts))
		ending_aborted(turn);
	else if (turn->stop == STOP_DEADLINE)
		ending_failed(turn, "timeout", late);
	else if (turn->stop)
		ending_failed(turn, "interrupted", "claw was stopped while working on this message.");
	else if (turn->prompted)
		ending_failed(turn, "interrupted", gone);
	else
		send_prompt(turn);
}

static void out_of_time(void *context)
{
	turn_stop(context, STOP_DEADLINE);
}

/* For `claw status`, and for the agent's requests, which go to this chat. */
static void announce(const struct turn *turn)
{
	autofree char *path = workspace_state(turn->grant.workspace, "turn.json");
	unlink(path);
	if (turn->item->path && link(turn->item->path, path) == 0) /* cheaper than a new file */
		return;
	autofree char *line = record_line(turn->item->record);
	if (line)
		file_create(path, line, strlen(line), FILE_FLEETING);
}

static void begin(struct seat *seat, struct item *item, const struct grant *grant,
                  const struct permit *permit)
{
	autofree char *topic = permit->isolated ? record_new_id() : session_topic(item->record);
	struct turn *turn = seat->turn = xcalloc(sizeof *turn);
	*turn = (struct turn){
	    .seat = seat,
	    .item = item,
	    .grant = *grant,
	    .prompt = prompt_make(item->record, grant, permit->model),
	    .session = session_current(grant->workspace, setting_text("models.provider"), topic),
	    .isolated = permit->isolated,
	};
	STAILQ_INIT(&turn->aborts);
	STAILQ_INIT(&turn->steers);
	timer_stop(&seat->warm.idle);
	long long limit = setting_count("models.turn_timeout") * SECOND;
	if (limit)
		timer_start(&turn->deadline, limit, out_of_time, turn);
	progress_start(&turn->progress, item->record);
	announce(turn);
	send_prompt(turn);
}

void turn_start(struct seat *seat, struct item *item)
{
	/* Judged again: the sender may have been revoked meanwhile, or the chat bound elsewhere. */
	struct grant grant = settle_grant(item->record);
	if (grant.undecided) {
		item_unclaim(item);
		settle_later(item, &grant);
		return;
	}
	if (grant.role == ROLE_STRANGER) {
		settle_refused(item, &grant);
		return;
	}
	/* The run of a cancelled task falls to main, only to be dropped by its permit. */
	bool cancelled =
	    json_is(item->record, "source", "task") && text_equal(grant.workspace, WORKSPACE_MAIN);
	if (!cancelled && !text_equal(grant.workspace, seat->warm.workspace)) {
		settle_as(item, json_copy(item->record));
		return;
	}
	struct permit permit = unattended_permit(item->record, seat->warm.workspace);
	settle_tell(permit.notice);
	if (permit.granted)
		begin(seat, item, &grant, &permit);
	else
		item_finish(item, true);
	free(permit.model);
}
