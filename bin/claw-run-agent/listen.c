#include "listen.h"

#include "access/alert.h"
#include "approval.h"
#include "background.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "task/unattended.h"
#include "turn.h"

/* The chat must hear no more, but it may have lost access only by a mistake in the settings. */
static void keep_unsent(const cJSON *route, const char *text, const char *refusal)
{
	autojson cJSON *reply = record_reply(route, text);
	autofree char *queue = queue_outgoing(reply);
	autofree char *alert = format("A reply was not sent: %s. It is kept in queue/failed.", refusal);
	if (failed_keep(reply, queue, refusal))
		settle_tell(alert_new(NULL, alert));
}

static void pass_on_volunteered(const struct warm *warm, const char *said)
{
	autofree char *text = unattended_answer(warm->route, said, said);
	if (!warm->route || !text || text_blank(text))
		return;
	struct grant grant = settle_grant(warm->route);
	if (grant.role == ROLE_STRANGER)
		keep_unsent(warm->route, text, grant.refusal);
	else
		settle_tell(background_message(warm, text));
}

static void hear_background(struct seat *seat, const cJSON *event)
{
	if (json_true(event, "lost"))
		background_cut_short(&seat->warm);
	else if (!seat->turn || !seat->turn->stop) /* tasks that an abort ends have not finished */
		background_update(&seat->warm, json_get(event, "tasks"));
}

static void hear(void *context, const cJSON *event)
{
	struct seat *seat = context;
	if (json_is(event, "type", "question"))
		approval_ask(&seat->warm, event);
	else if (json_is(event, "type", "withdrawn"))
		approvals_drop(&seat->warm, json_text(event, "id"));
	else if (json_is(event, "type", "background"))
		hear_background(seat, event);
	else if (seat->turn && !json_true(event, "unprompted"))
		turn_hear(seat->turn, event);
	else if (json_is(event, "type", "done"))
		pass_on_volunteered(&seat->warm, json_text(event, "text"));
	if (!seat->turn)
		warm_rest(&seat->warm);
}

static void gone(void *context, const char *complaint)
{
	struct seat *seat = context;
	approvals_drop(&seat->warm, NULL);
	background_cut_short(&seat->warm);
	if (seat->turn)
		turn_driver_gone(seat->turn, complaint);
	else
		seat->vacated.done(seat->vacated.context);
}

void listen_to_driver(struct seat *seat)
{
	seat->warm.heard = hear;
	seat->warm.gone = gone;
	seat->warm.context = seat;
}
