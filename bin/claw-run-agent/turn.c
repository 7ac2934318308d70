#include "turn_private.h"

#include "amend.h"
#include "approval.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/plan_usage.h"
#include "driver_process.h"
#include "handover.h"
#include "hold_notice.h"
#include "outcome.h"
#include "pin.h"
#include "prompt.h"
#include "store/record/chat_command.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"
#include "turn_command.h"
#include "workspace/workspace.h"

#include <unistd.h>

#define ABORT_GRACE 300 /* lets the agent write the end of the turn to its session */

static void send_prompt(struct turn *turn);

static void end_driver(void *context)
{
	driver_process_end(((struct turn *)context)->driver);
}

/* The turn goes on until its driver has exited, as only that proves that every tool has ended. */
static void stop(struct turn *turn, enum stop_reason reason)
{
	if (turn->stop)
		return;
	turn->stop = reason;
	if (turn->step.child) { /* the agent has not begun */
		child_end(turn->step.child);
		return;
	}
	driver_process_send(turn->driver, json_make("{type: abort}"));
	timer_start(&turn->deadline, ABORT_GRACE, end_driver, turn);
}

static void on_timeout(void *context)
{
	stop(context, STOP_TIMEOUT);
}

struct turn *turn_new(struct item *item, const struct turn_options *options, int lock)
{
	const struct grant *grant = &options->grant;
	struct turn *turn = xcalloc(sizeof *turn);
	*turn = (struct turn){
	    .item = item,
	    .grant = *grant,
	    .lock = lock,
	    .prompt = prompt_new(item->record, grant, &options->agent),
	    .session = handover_session(item->record, options),
	    .isolated = options->agent.isolated,
	    .is_fallback = options->fallback_for,
	};
	turn->info = session_info(&turn->session); /* even a turn that is stopped at once saves it */
	pin_record(item->record, grant);
	struct turn_command command = turn_command_read(item->record, grant->role);
	turn->driver = driver_process_attach(&turn->session, turn->isolated, turn);
	if (!turn->isolated)
		turn->plan = plan_begin_turn(item->record, grant, turn->prompt);
	if (*command.consulted || turn->plan == PLAN_WRITES)
		driver_process_make_read_only(turn->driver);
	turn->step = turn_step_new(turn->grant.workspace, item->record, turn);
	STAILQ_INIT(&turn->aborts);
	STAILQ_INIT(&turn->steers);
	return turn;
}

/* `claw status` reads turn.json, and the agent's requests go to the chat that it names. */
static void write_turn_file(const struct turn *turn)
{
	autofree char *path = workspace_state(turn->grant.workspace, "turn.json");
	unlink(path);
	if (turn->item->path && link(turn->item->path, path) == 0) /* cheaper than a new file */
		return;
	autofree char *line = record_line(turn->item->record);
	if (line)
		file_create(path, line, strlen(line), FILE_UNSYNCED);
}

static void on_prepared(void *context)
{
	struct turn *turn = context;
	if (turn->stop)
		turn_on_driver_exit(turn, "");
	else
		send_prompt(turn);
}

void turn_start(struct turn *turn)
{
	long long limit = setting_count("models.turn_timeout") * SECOND;
	if (limit)
		timer_start(&turn->deadline, limit, on_timeout, turn);
	progress_start(&turn->progress, turn->item->record, turn->grant.workspace);
	write_turn_file(turn);
	turn_step_run(&turn->step, "before", on_prepared);
}

static void send_prompt(struct turn *turn)
{
	cJSON_Delete(turn->info);
	turn->info = session_info(&turn->session); /* a second try may be in another session */
	if (json_get(turn->prompt, "uploadError")) {
		autofree char *why = format("An attached file cannot be saved in the workspace: %s.",
		                            json_text(turn->prompt, "uploadError"));
		turn_finish_failed(turn, "upload", why);
		return;
	}
	enum readiness readiness = driver_process_prepare(turn->driver, &turn->session, turn->lock);
	if (readiness == DRIVER_OUTDATED) /* turn_on_driver_exit calls this function again */
		return;
	if (readiness == DRIVER_CANNOT_START) {
		autofree char *why =
		    format("The driver for %s cannot run: %s.", turn->session.provider, strerror(errno));
		turn_finish_failed(turn, "missing", why);
		return;
	}
	const cJSON *record = turn->item->record;
	prompt_add_context(turn->prompt, record, &turn->grant, &turn->session, turn->info);
	cJSON *request = json_copy(turn->prompt);
	plan_add_context(turn->plan, request);
	handover_add_context(request, record, &turn->session, turn->isolated ? NULL : turn->info);
	driver_process_send(turn->driver, request);
	driver_process_set_chat(turn->driver, record, turn->grant.role);
	turn->prompt_sent = true;

	const char *workspace = turn->grant.workspace, *sender = json_string(record, "sender");
	log_info("%s: running in %s", record_id(record), workspace);
	if (!turn->session_lost && !json_get(record, "cut") && !json_is(record, "source", "heartbeat"))
		workspace_add_history(workspace, sender ? sender : "owner", record_message(record));
}

static void on_session(struct turn *turn, const char *id)
{
	if (!text_is_name(id) || text_equal(id, turn->session.ref))
		return;
	if (turn->isolated) { /* it is not saved, but a script may ask for it */
		replace(&turn->session.ref, xstrdup(id));
		return;
	}
	if (!session_started(&turn->session, id))
		log_warn("cannot save the session of %s: %s", turn->grant.workspace, strerror(errno));
	driver_process_set_session(turn->driver, &turn->session);
}

/* A forward, or the text of a /steer, that joined no turn is queued as an ordinary message. */
static void requeue_steer(struct item *item)
{
	cJSON *message = json_copy(item->record);
	if (!json_get(message, "amends"))
		json_set_string(message, "message", chat_command_text(item->record));
	if (!record_is_scripted(message) && json_is(message, "channel", CHANNEL_CLI))
		json_set(message, "typed", cJSON_CreateTrue());
	json_set_string(message, "kind", "prompt");
	json_set(message, "amends", NULL);
	outcome_requeue(item, message);
}

void turn_answer_oldest_steer(struct turn *turn, bool joined)
{
	struct item *command = STAILQ_FIRST(&turn->steers);
	STAILQ_REMOVE_HEAD(&turn->steers, link);
	if (!joined) {
		requeue_steer(command);
	} else if (!json_get(command->record, "amends")) {
		handover_note_steer(turn->item->record, chat_command_text(command->record));
		outcome_reply(command, "The agent has it.");
	} else if (!amend_merge(turn->item, command)) { /* so that /retry would have it too */
		outcome_none(command);
	}
}

struct tried_agent turn_agent(const struct turn *turn)
{
	return (struct tried_agent){&turn->grant, turn->session.provider,
	                            json_string(turn->prompt, "model"), turn->is_fallback};
}

static void on_failure(struct turn *turn, const cJSON *event)
{
	const char *cause = json_string(event, "cause");
	if (text_equal(cause, "session") && !turn->session_lost) {
		turn->session_lost = true;
		turn->prompt_sent = false;
		session_switch(&turn->session, NULL);
		end_driver(turn);
		return;
	}
	autobuf struct buf why = {0};
	const char *said = json_text(event, "said");
	bool unattended = json_get(turn->item->record, "source"); /* its chat gets only answers */
	if (*said && !unattended && !json_is(event, "text", said))
		buf_printf(&why, "%s\n\n", said);
	if (text_equal(cause, "login")) /* only a new process reads a new login */
		end_driver(turn);
	autojson cJSON *hold = refusal_note(turn_agent(turn), event);
	if (hold && turn_finish_refused(turn, said))
		return;
	autofree char *reason = hold ? hold_reason(hold, &turn->grant)
	                             : format("The agent failed: %s", json_text(event, "text"));
	buf_puts(&why, reason);
	buf_paragraph(&why, hold ? "" : json_text(event, "advice"));
	turn_finish_failed(turn, cause ? cause : "other", why.data);
}

static void restart(struct turn *turn)
{
	turn->restarting = turn->prompt_sent = false;
	buf_free(&turn->progress.said);
	approvals_cancel(turn->driver, NULL); /* they point to the info that send_prompt replaces */
	send_prompt(turn);
}

void turn_on_event(struct turn *turn, const cJSON *event)
{
	const char *type = json_text(event, "type");
	if (turn->finished || !turn->prompt_sent)
		return;
	turn->worked |= text_equal(type, "tool");
	if (text_in(type, "text tool todo note"))
		progress_on_event(&turn->progress, event);
	else if (text_equal(type, "limits") && !workspace_is_shared(turn->grant.workspace))
		plan_usage_save(turn->session.provider, json_get(event, "windows"));
	else if (text_equal(type, "session"))
		on_session(turn, json_text(event, "id"));
	else if (text_equal(type, "steered") && !STAILQ_EMPTY(&turn->steers))
		turn_answer_oldest_steer(turn, json_true(event, "ok"));
	else if (text_in(type, "done failed") && turn->stop)
		end_driver(turn);
	else if (text_in(type, "done failed") && turn->restarting)
		restart(turn);
	else if (text_equal(type, "done"))
		turn_finish_answered(turn, event);
	else if (text_equal(type, "failed"))
		on_failure(turn, event);
}

void turn_on_driver_exit(struct turn *turn, const char *reason)
{
	if (turn->finished || turn->step.child)
		return;
	autofree char *limit = clock_span(setting_count("models.turn_timeout") * SECOND);
	autofree char *late = format("The agent was stopped after %s (models.turn_timeout).", limit);
	autofree char *died = format("The agent's driver ended with %s.", reason);
	if (!STAILQ_EMPTY(&turn->aborts))
		turn_finish_aborted(turn);
	else if (turn->stop == STOP_TIMEOUT)
		turn_finish_failed(turn, "timeout", late);
	else if (turn->stop)
		turn_finish_failed(turn, "interrupted", "claw was stopped while working on this message.");
	else if (turn->prompt_sent)
		turn_finish_failed(turn, "interrupted", died);
	else
		send_prompt(turn);
}

void turn_abort(struct turn *turn, struct item *command)
{
	/* A terminal's Ctrl-C sets ownTurn: it must not stop a turn of another chat. */
	if (!turn || turn->finished ||
	    (json_true(command->record, "ownTurn") &&
	     !json_is(turn->item->record, "chatId", json_string(command->record, "chatId")))) {
		outcome_reply(command, "Nothing is running.");
		return;
	}
	STAILQ_INSERT_TAIL(&turn->aborts, command, link);
	stop(turn, STOP_ABORT);
}

/* A terminal has no topics, so from there any turn can be meant. */
static bool is_in_other_topic(const struct turn *turn, const cJSON *command)
{
	autofree char *topic = session_topic(command), *turns = session_topic(turn->item->record);
	return !text_equal(topic, turns) && !json_is(command, "channel", CHANNEL_CLI);
}

/* Only a known agent reports each tool, and an abort could end its work in the background. */
static bool can_restart(const struct turn *turn)
{
	const cJSON *manifest = manifest_find(DRIVER_MANIFESTS, turn->session.provider);
	return manifest_value(manifest, "program") && !turn->worked && STAILQ_EMPTY(&turn->steers) &&
	       !driver_process_has_background(turn->driver);
}

/* If the agent has the comment already, it is stopped, and then gets the two together. */
static void add_forward(struct turn *turn, struct item *item, const cJSON *forward)
{
	autofree char *text =
	    format("%s\n\n%s", json_text(turn->prompt, "text"), json_text(forward, "text"));
	json_set_string(turn->prompt, "text", text);
	json_each (image, json_get(forward, "images"))
		json_append(turn->prompt, "images", json_copy(image));
	if (!amend_merge(turn->item, item))
		outcome_none(item);
	if (turn->prompt_sent && !turn->restarting) {
		turn->restarting = true;
		driver_process_send(turn->driver, json_make("{type: abort}"));
	}
}

void turn_steer(struct turn *turn, struct item *command)
{
	bool open = turn && !turn->finished && !turn->stop && !is_in_other_topic(turn, command->record);
	autojson cJSON *forward =
	    open && json_get(command->record, "amends")
	        ? prompt_new(command->record, &turn->grant, &(struct agent_choice){0})
	        : NULL;
	/* A turn of its own will report a file that cannot be saved. */
	if (!open || json_get(forward, "uploadError") || (!forward && !turn->prompt_sent)) {
		requeue_steer(command);
	} else if (forward && (!turn->prompt_sent || turn->restarting || can_restart(turn))) {
		add_forward(turn, command, forward);
	} else {
		const char *text =
		    forward ? json_text(forward, "text") : chat_command_text(command->record);
		STAILQ_INSERT_TAIL(&turn->steers, command, link);
		driver_process_send(turn->driver, json_make("{type: steer, text: %s}", text));
	}
}

const cJSON *turn_record(const struct turn *turn)
{
	return turn && !turn->finished ? turn->item->record : NULL;
}

bool turn_is_for(const struct turn *turn, const char *id)
{
	return turn_record(turn) && text_equal(record_id(turn_record(turn)), id);
}

void turn_shut_down(struct turn *turn)
{
	if (turn->finished)
		end_driver(turn);
	else
		stop(turn, STOP_SHUTDOWN);
}

cJSON *turn_session_info(const struct turn *turn)
{
	return turn && turn->prompt_sent && !turn->finished ? turn->info : NULL;
}

bool turn_is_stopping(const struct turn *turn)
{
	return turn->stop;
}
