#include "interaction.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/intake.h"
#include "channels/discord/api.h"
#include "message.h"

#define SUMMARY_MAX 100
#define ECHO_MAX 1000

static void report(void *what, struct call_result *result, const cJSON *body, int code)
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
	discord_call(line, (struct http_request){.json = commands}, report,
	             "register the slash commands");
}

void interaction_take(const cJSON *interaction)
{
	autojson cJSON *record = discord_interaction_record(interaction);
	if (!record)
		return;
	/* A press can be taken in silence. A command must get a message: its echo, to its sender. */
	autofree char *echo = text_clip(record_message(record), ECHO_MAX);
	autojson cJSON *answer =
	    json_is(record, "kind", "button")
	        ? json_make("{type: 6}")
	        : json_make("{type: 4, data: {content: %s, flags: 68, allowed_mentions: {parse: []}}}",
	                    echo);
	enum intake result = intake_offer(record);
	if (result == INTAKE_IGNORED)
		return;
	if (result == INTAKE_FAILED || !intake_sync()) { /* Discord tells the user that it failed */
		log_warn("%s: cannot store it: %s", record_id(record), strerror(errno));
		return;
	}
	autofree char *line = format("POST /interactions/%s/%s/callback", json_text(interaction, "id"),
	                             json_text(interaction, "token"));
	discord_call(line, (struct http_request){.json = answer}, report, "acknowledge an interaction");
}
