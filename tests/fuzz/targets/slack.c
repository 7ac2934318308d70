/* An envelope, as a message that may be in a thread and as an interaction. */
#include "../fuzz.h"

#include "channels/slack/claw-slack-recv/markup.h"
#include "channels/slack/claw-slack-recv/message.h"

void fuzz(const char *bytes, size_t length)
{
	autojson cJSON *envelope = json_parse(bytes, length, NULL);
	const cJSON *payload = json_get(envelope, "payload"), *event = json_get(payload, "event");
	for (char *id; event && (id = slack_first_unnamed(event)); free(id))
		slack_note_name(id, "name");
	const char *chat = json_is(event, "channel_type", "im") ? "D1" : "C1";
	autojson cJSON *message =
	    slack_message_record(event, (struct surroundings){chat, "U100", .earlier = event});
	autojson cJSON *interaction = slack_interaction_record(payload);
	if (message) {
		expect_record(message);
		assert(!json_string(event, "bot_id"));
	}
	if (interaction)
		expect_record(interaction);
	slack_forget_names();
}
