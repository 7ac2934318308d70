/* `claw send` and `claw chat`: what the owner types goes in, and the agent's answers come out. */
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "client.h"
#include "screen.h"
#include "store/settings/settings.h"

#include <unistd.h>

#define TURN_FAILED 1
#define INTERRUPTED (128 + SIGINT)

static const char usage[] =
    "usage: send [--command | --chat]\n"
    "Send all of stdin as one prompt, or as one command; or each line as a message.\n";

static bool chatting, input_ended, interrupted;
static cJSON *unanswered; /* ids to files */
static int status;

static void show_prompt(void)
{
	if (chatting && !input_ended && isatty(STDIN_FILENO))
		fputs("> ", stderr);
}

static void carry_on(void)
{
	if (unanswered->child)
		return;
	interrupted = false;
	show_prompt();
	if (input_ended)
		client_close(status);
}

static void heard(const cJSON *reply)
{
	if (record_is_progress(reply)) {
		screen_progress(reply);
		return;
	}
	bool failed = json_get(reply, "error") && !chatting;
	if (!screen_reply(reply, failed ? stderr : stdout))
		status = EX_IOERR;
	else if (failed)
		status = interrupted ? INTERRUPTED : TURN_FAILED;
	if (record_is_outcome(reply)) {
		json_set(unanswered, json_text(reply, "inReplyTo"), NULL);
		json_each (id, json_get(reply, "settles"))
			json_set(unanswered, cJSON_IsString(id) ? id->valuestring : "", NULL);
	}
	if (json_true(reply, "question") && unanswered->child)
		show_prompt();
	carry_on();
}

static void say(cJSON *message)
{
	autojson cJSON *record = message;
	if (chatting && isatty(STDOUT_FILENO))
		json_set(record, "progress", cJSON_CreateTrue());
	autofree char *path = client_put(record);
	json_set_string(unanswered, record_id(record), path);
}

static void read_line(void *context, const char *line, size_t length)
{
	autofree char *text = line ? text_from_bytes(line, length) : NULL;
	if (!text)
		log_warn("that line is too long");
	else if (!text_blank(text))
		say(client_message(text));
	carry_on();
}

static void end_input(void *context)
{
	input_ended = true;
	carry_on();
}

static void interrupt(void)
{
	if (interrupted || !unanswered->child) {
		loop_exit(INTERRUPTED);
		return;
	}
	/* What still waits is withdrawn. */
	for (cJSON *sent = unanswered->child, *next; sent; sent = next) {
		next = sent->next;
		if (unlink(sent->valuestring) == 0)
			cJSON_Delete(cJSON_DetachItemViaPointer(unanswered, sent));
	}
	interrupted = unanswered->child;
	if (interrupted) {
		cJSON *command = client_message("/abort");
		json_set(command, "ownTurn", cJSON_CreateTrue()); /* ours may end before this is read */
		say(command);
	} else if (!chatting) {
		status = INTERRUPTED;
	}
	carry_on();
}

/* With claw stopped, our turn must not go on where nobody sees it. */
static void hang_up(void)
{
	input_ended = true;
	if (client_runs_stages())
		interrupt();
	else
		loop_exit(INTERRUPTED);
}

static char *read_message(void)
{
	autobuf struct buf bytes = {0};
	if (!fd_read(STDIN_FILENO, &bytes, RECORD_MESSAGE_MAX))
		die(EX_DATAERR, "cannot read the message, of at most %zu MiB: %s", RECORD_MESSAGE_MAX >> 20,
		    strerror(errno));
	char *text = text_from_bytes(buf_text(&bytes), bytes.length);
	if (text_blank(text))
		die(EX_USAGE, "there is nothing to send");
	return text;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
	    {"chat", no_argument, NULL, 'c'}, {"command", no_argument, NULL, 'C'}, {0}};
	static struct reader input = {.line = read_line, .ended = end_input};
	program_start_helper(argv, usage);
	int mode = program_option(argc, argv, options);
	chatting = mode == 'c';
	settings_open(NULL);
	autofree char *message = chatting ? NULL : read_message();
	unanswered = cJSON_CreateObject();
	loop_on_stop(hang_up);
	loop_on_signal(SIGINT, interrupt);
	client_open(heard, chatting);
	if (chatting) {
		reader_start(&input, STDIN_FILENO);
		show_prompt();
	} else {
		cJSON *record = client_message(message);
		json_set_string(record, "kind", mode == 'C' ? NULL : "prompt");
		say(record);
		input_ended = true;
	}
	return loop_run();
}
