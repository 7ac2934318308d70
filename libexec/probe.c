/* Asks a platform whether it knows our token. A program, so that the token is in no argv. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "channels/discord/api.h"
#include "channels/telegram/api.h"
#include "store/settings/settings.h"

#include <stdio.h>

#define DISCORD_PERMISSIONS                                                                        \
	"274878008384" /* view, send, send in threads, history, attach, react                          \
	                */

static const char usage[] = "usage: probe telegram|discord\n"
                            "Print the bot's name, and then its webhook or its invite link.\n";

static void say(const char *text)
{
	autofree char *line = text_one_line(text);
	puts(line);
}

static const cJSON *telegram_result(const struct http_response *response)
{
	autofree char *complaint = telegram_succeeded(response) ? NULL : telegram_complaint(response);
	if (response->status == 401 || response->status == 404)
		die(EX_CONFIG, "Telegram refuses the token (%s)", complaint);
	if (complaint)
		die(EX_TEMPFAIL, "cannot reach Telegram: %s", complaint);
	return json_get(response->json, "result");
}

static void webhook_told(void *context, const struct http_response *response)
{
	say(json_text(telegram_result(response), "url"));
	loop_exit(EX_OK);
}

static void telegram_told(void *context, const struct http_response *response)
{
	say(json_text(telegram_result(response), "username"));
	telegram_call("getWebhookInfo", (struct http_request){0}, webhook_told, NULL);
}

static void discord_told(void *context, struct call_result *result, const cJSON *body, int code)
{
	if (code == DISCORD_BAD_TOKEN)
		die(EX_CONFIG, "Discord refuses the token");
	if (!body)
		die(EX_TEMPFAIL, "cannot reach Discord: %s", result->reason ? result->reason : "no answer");
	say(json_text(body, "bot.username"));
	printf("https://discord.com/oauth2/authorize?client_id=%llu&scope=bot+applications.commands"
	       "&permissions=" DISCORD_PERMISSIONS "\n",
	       snowflake(json_text(body, "id")));
	loop_exit(EX_OK);
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	bool telegram = text_equal(argv[optind], TELEGRAM);
	if (!telegram && !text_equal(argv[optind], DISCORD))
		program_misuse("give a channel");
	settings_open(NULL);
	if (!(telegram ? telegram_token() : discord_token()))
		die(EX_CONFIG, telegram ? TELEGRAM_NO_TOKEN : DISCORD_NO_TOKEN);
	if (telegram)
		telegram_call("getMe", (struct http_request){0}, telegram_told, NULL);
	else
		discord_call("GET /applications/@me", (struct http_request){0}, discord_told, NULL);
	return loop_run();
}
