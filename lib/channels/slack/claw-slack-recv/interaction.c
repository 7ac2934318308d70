#include "interaction.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/intake.h"
#include "channels/slack/api.h"
#include "message.h"
#include "socket.h"

#define COPY_MAX 500

/* Slack sends none of these again. Without an acknowledgement, it tells the user that it failed. */
static void offer(cJSON *record, const char *envelope_id)
{
	/* Slack shows nothing of a command, so its sender gets a copy, which only they see. */
	autofree char *start = text_clip(record_message(record), COPY_MAX), *copy = slack_escape(start);
	enum intake result = intake_offer(record);
	bool shown = result == INTAKE_TAKEN && !json_is(record, "kind", "button");
	if (result == INTAKE_FAILED || !intake_sync())
		log_warn("%s: cannot store it: %s", record_id(record), strerror(errno));
	else
		socket_acknowledge(envelope_id, shown ? json_make("{text: %s}", copy) : NULL);
}

static void on_direct_opened(void *context, struct call_result *result, const cJSON *body)
{
	autojson cJSON *command = context;
	cJSON *record = json_get(command, "record");
	if (!result->id) {
		log_warn("%s: cannot open the direct chat: %s", record_id(record),
		         result->reason ? result->reason : "no answer");
		return;
	}
	json_set_string(record, "chatId", result->id);
	offer(record, json_text(command, "envelope"));
}

void interaction_offer(const cJSON *envelope)
{
	const char *id = json_text(envelope, "envelope_id");
	autojson cJSON *record = slack_interaction_record(json_get(envelope, "payload"));
	const char *chat = json_text(record, "chatId"), *user = json_text(record, "senderId");
	/* A command may be typed in a direct chat with someone else, where the bot cannot answer. */
	if (!record)
		socket_acknowledge(id, NULL);
	else if (slack_is_direct(chat) && !json_get(record, "kind") && slack_is_allowed(chat, user))
		slack_open_direct(user, on_direct_opened,
		                  json_make("{envelope: %s, record: %p}", id, json_copy(record)));
	else
		offer(record, id);
}
