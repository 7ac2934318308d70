/* `claw chat`: sends each line as a message, and shows the replies as they grow. */
#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "terminal/client.h"
#include "terminal/screen.h"

#include <unistd.h>

static void prompt(void)
{
	if (isatty(STDIN_FILENO))
		fputs("> ", stderr);
}

static int show(const cJSON *reply)
{
	if (!record_is_progress(reply))
		return screen_reply(reply, stdout) ? EX_OK : EX_IOERR;
	screen_progress(reply);
	return EX_OK;
}

static void read_line(void *context, const char *line, size_t length)
{
	autofree char *text = line ? text_from_bytes(line, length) : NULL;
	if (!text)
		log_warn("that line is too long");
	else if (!text_blank(text))
		client_send(text, isatty(STDOUT_FILENO) ? json_make("{progress: true}") : NULL);
	client_prompt_if_idle();
}

int main(int argc, char **argv)
{
	static struct reader input = {.line = read_line, .ended = client_end_input};
	program_start_helper(argv, "usage: chat [WORKSPACE]\n");
	settings_open(NULL);
	client_open((struct client){
	    .show = show, .prompt = prompt, .workspace = argv[1], .takes_unaddressed = true});
	reader_start(&input, STDIN_FILENO);
	prompt();
	return loop_run();
}
