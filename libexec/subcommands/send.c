/* `claw send`: sends stdin as one message, and prints the answer. */
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "terminal/client.h"
#include "terminal/screen.h"

static const char usage[] = "usage: send [--command] [WORKSPACE] <TEXT\n"
                            "  --command  it may be a chat command\n";

static int show(const cJSON *reply)
{
	bool failed = json_get(reply, "error");
	if (!screen_reply(reply, failed ? stderr : stdout))
		return EX_IOERR;
	return failed ? TURN_FAILED : EX_OK;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"command", no_argument, NULL, 'c'}, {0}};
	program_start_helper(argv, usage);
	bool command = false;
	while (program_option(argc, argv, options) == 'c')
		command = true;
	settings_open(NULL);
	autofree char *text = record_read_stdin();
	if (text_blank(text))
		die(EX_USAGE, "there is nothing to send");
	client_open((struct client){.show = show, .workspace = argv[optind]});
	client_send(text, "kind", command ? NULL : cJSON_CreateString("prompt"));
	client_end_input(NULL);
	return loop_run();
}
