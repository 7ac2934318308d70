/* Asks Discord whether it knows our token. Written in C, so that the token is in no argv. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "channels/discord/api.h"
#include "store/settings/settings.h"

#include <stdio.h>

/* View, send, make threads, send in threads, history, attach, react. */
#define PERMISSIONS "309237746752"

static void on_application(void *context, struct call_result *result, const cJSON *body, int code)
{
	if (code == DISCORD_BAD_TOKEN)
		die(EX_CONFIG, "Discord refuses the token");
	if (!body)
		die(EX_TEMPFAIL, "cannot reach Discord: %s", result->reason ? result->reason : "no answer");
	autofree char *name = text_one_line(json_text(body, "bot.username"));
	printf("%s\nhttps://discord.com/oauth2/authorize?client_id=%llu&scope=bot+applications.commands"
	       "&permissions=" PERMISSIONS "\n",
	       name, snowflake(json_text(body, "id")));
	loop_exit(EX_OK);
}

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: probe\nPrint the bot's name, and then its invite link.\n");
	program_option(argc, argv, NULL);
	settings_open(NULL);
	if (!discord_token())
		die(EX_CONFIG, DISCORD_NO_TOKEN);
	discord_call("GET /applications/@me", (struct http_request){0}, on_application, NULL);
	return loop_run();
}
