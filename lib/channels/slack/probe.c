/* Asks Slack whether it knows one of our tokens. Written in C, so that the token is in no argv. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "channels/slack/api.h"
#include "store/settings/settings.h"

#include <stdio.h>

static const char usage[] = "usage: probe bot_token | app_token\n"
                            "Print the bot's name, and for bot_token a line of its scopes.\n";

static const char *key;

static void check(struct call_result result)
{
	if (slack_refuses_token(&result) || result.kind == RESULT_REFUSED)
		die(EX_CONFIG, "%s", slack_token_advice(key, &result));
	if (result.kind != RESULT_OK)
		die(EX_TEMPFAIL, "cannot reach Slack: %s", result.reason);
}

static void on_identity(void *context, const struct http_response *response)
{
	bool of_bot = text_equal(key, "bot_token");
	if (of_bot)
		check(slack_result(response));
	if (of_bot && !json_get(response->json, "bot_id")) /* claw would write as that person */
		check((struct call_result){RESULT_REFUSED, .reason = "it does not belong to a bot"});
	autofree char *name = text_one_line(json_text(response->json, "user"));
	printf("%s\n%s\n", name, of_bot ? json_text(response->headers, "x-oauth-scopes") : "");
	loop_exit(EX_OK);
}

static void on_socket_address(void *context, const struct http_response *response)
{
	check(slack_result(response));
	slack_start("auth.test", NULL, 0, on_identity, NULL);
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 1 || !text_in(argv[optind], "bot_token app_token"))
		program_misuse("name one token");
	key = argv[optind];
	settings_open(NULL);
	if (!slack_token(key))
		die(EX_CONFIG, "%s", slack_token_advice(key, NULL));
	if (text_equal(key, "app_token"))
		slack_start(SLACK_OPEN_SOCKET, NULL, 0, on_socket_address, NULL);
	else
		slack_start("auth.test", NULL, 0, on_identity, NULL);
	return loop_run();
}
