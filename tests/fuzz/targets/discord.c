/* A gateway event, as a message and as an interaction. */
#include "../fuzz.h"

#include "channels/discord/claw-dc-recv/message.h"

void fuzz(const char *bytes, size_t length)
{
	autojson cJSON *event = json_parse(bytes, length, NULL);
	const cJSON *data = json_get(event, "d");
	autojson cJSON *message =
	    discord_message_record(data, json_get(data, "guild_id"), (struct self){"100", "101"});
	autojson cJSON *interaction = discord_interaction_record(data);
	if (message) {
		expect_record(message);
		assert(!json_true(data, "author.bot"));
	}
	if (interaction)
		expect_record(interaction);
}
