#include "interaction.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/intake.h"
#include "channels/discord/api.h"
#include "message.h"

#define SUMMARY_MAX 100
#define COPY_MAX 1000

static void warn_on_failure(void *what, struct call_result *result, const cJSON *body, int code)
{
	if (result->kind != RESULT_OK)
		log_warn("cannot %s: %s", (const char *)what, result->reason);
}

void interactions_register(const char *application)
{
	autojson cJSON *commands = bot_menu("_-", SUMMARY_MAX);
	json_each (command, commands)
		json_set(
		    command, "options",
		    json_make("[{type: 3, name: words, description: %s}]", "What follows the command"));
	autofree char *line = format("PUT /applications/%s/commands", application);
	discord_call(line, (struct http_request){.json = commands}, warn_on_failure,
	             "register the slash commands");
}

void interaction_offer(const cJSON *interaction)
{
	autojson cJSON *record = discord_interaction_record(interaction);
	if (!record)
		return;
	/* A press is acknowledged silently. A command needs a message: a copy, shown to its sender. */
	autofree char *copy = text_clip(record_message(record), COPY_MAX);
	autojson cJSON *answer =
	    json_is(record, "kind", "button")
	        ? json_make("{type: 6}")
	        : json_make("{type: 4, data: {content: %s, flags: 68, allowed_mentions: {parse: []}}}",
	                    copy);
	enum intake result = intake_offer(record);
	if (result == INTAKE_IGNORED)
		return;
	if (result == INTAKE_FAILED || !intake_sync()) { /* Discord tells the user that it failed */
		log_warn("%s: cannot store it: %s", record_id(record), strerror(errno));
		return;
	}
	autofree char *line = format("POST /interactions/%s/%s/callback", json_text(interaction, "id"),
	                             json_text(interaction, "token"));
	discord_call(line, (struct http_request){.json = answer}, warn_on_failure,
	             "acknowledge an interaction");
}
