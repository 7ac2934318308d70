/* Asks Telegram whether it knows our token. Written in C, so that the token is in no argv. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "channels/telegram/api.h"
#include "store/settings/settings.h"

#include <stdio.h>

static void print_result(const struct http_response *response, const char *field)
{
	autofree char *error = telegram_succeeded(response) ? NULL : telegram_error(response);
	if (response->status == 401 || response->status == 404)
		die(EX_CONFIG, "Telegram refuses the token (%s)", error);
	if (error)
		die(EX_TEMPFAIL, "cannot reach Telegram: %s", error);
	autofree char *line = text_one_line(json_text(response->json, field));
	puts(line);
}

static void on_webhook(void *context, const struct http_response *response)
{
	print_result(response, "result.url");
	loop_exit(EX_OK);
}

static void on_bot(void *context, const struct http_response *response)
{
	print_result(response, "result.username");
	telegram_call("getWebhookInfo", (struct http_request){0}, on_webhook, NULL);
}

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: probe\nPrint the bot's name, and then its webhook.\n");
	program_option(argc, argv, NULL);
	settings_open(NULL);
	if (!telegram_token())
		die(EX_CONFIG, TELEGRAM_NO_TOKEN);
	telegram_call("getMe", (struct http_request){0}, on_bot, NULL);
	return loop_run();
}
