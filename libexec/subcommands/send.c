/* `claw send`: sends one message, and prints the answer. */
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "terminal/client.h"
#include "terminal/screen.h"
#include "workspace/agent_file.h"
#include "workspace/workspace.h"

#include <unistd.h>

#define INPUT_PATIENCE_SECONDS 3

static const char usage[] = "usage: send [OPTION...] [--] [TEXT...]\n"
                            "'claw help send' has the options, but for this one:\n"
                            "  --command  TEXT may be a chat command\n";

enum {
	COMMAND = 0x100,
	PROVIDER,
	MODEL,
	NEW,
	WAIT,
	JSON,
};

static cJSON *fields; /* what the options add to the message's record */
static struct strings files;
static char *workspace;
static bool leave_stdin;

static bool print_json(const cJSON *reply)
{
	const cJSON *details = json_get(reply, "details");
	autojson cJSON *result = cJSON_IsObject(details) ? json_copy(details) : cJSON_CreateObject();
	const char *error = json_string(reply, "error");
	json_set_string(result, error ? "reason" : "answer", record_message(reply));
	json_set_string(result, "error", error);
	return json_puts(result);
}

static int show(const cJSON *reply)
{
	bool failed = json_get(reply, "error"), json = json_get(fields, "details");
	autojson cJSON *unnumbered = json_copy(reply);
	json_set(unnumbered, "question", NULL); /* no number can be typed here, but a command can */
	bool shown = json && record_is_outcome(reply)
	                 ? print_json(reply)
	                 : screen_reply(unnumbered,
	                                failed || json || json_true(reply, "held") ? stderr : stdout);
	if (!shown)
		return EX_IOERR;
	if (failed && text_in(json_text(reply, "error"), "quota credit login"))
		return EX_TEMPFAIL;
	return failed ? TURN_FAILED : EX_OK;
}

static void take_option(int option)
{
	if (option == 'w')
		replace(&workspace, text_lower(xstrdup(optarg)));
	else if (option == 'f')
		strings_add(&files, optarg);
	else if (option == 'n')
		leave_stdin = true;
	else if (option == COMMAND)
		json_set(fields, "kind", NULL);
	else if (option == PROVIDER || option == MODEL)
		json_set_string(fields, option == MODEL ? "model" : "provider", optarg);
	else
		json_set(fields,
		         option == NEW    ? "isolated"
		         : option == WAIT ? "wait"
		                          : "details",
		         cJSON_CreateTrue());
}

/* A word such as "- first item" or "-5 degrees" begins the text. "--file=my notes" does not. */
static bool begins_text(const char *word)
{
	return !word || word[strcspn(word, "=" TEXT_SPACE)] == ' ' || strchr(word, '\n');
}

/* A program that calls us may leave our stdin open, and never write to it. */
static bool input_comes(void)
{
	if (leave_stdin || isatty(STDIN_FILENO))
		return false;
	if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1,
	         INPUT_PATIENCE_SECONDS * SECOND))
		return true;
	log_warn("stdin was silent for %d seconds, so the message goes without it; a '-' after the "
	         "text waits for it, and -n leaves it alone",
	         INPUT_PATIENCE_SECONDS);
	return false;
}

static void add_input(struct buf *text)
{
	autofree char *input = record_read_stdin();
	if (!text_blank(input))
		buf_printf(text, "%s%s", text->length ? "\n\n" : "", input);
}

/* The words, with stdin in the place of a "-", or else after them. Caller frees. */
static char *read_message(char **words)
{
	struct buf text = {0};
	bool input_read = false;
	for (char **word = words; *word; word++) {
		if (text_equal(*word, "-")) {
			add_input(&text);
			input_read = true;
		} else {
			buf_printf(&text, "%s%s", word > words ? " " : "", *word);
		}
	}
	bool only_input = !*words && !files.count && !leave_stdin && !isatty(STDIN_FILENO);
	if (!input_read && (only_input || input_comes()))
		add_input(&text);
	char *message = text_from_bytes(buf_text(&text), text.length);
	buf_free(&text);
	return message;
}

static void attach_files(void)
{
	for (size_t i = 0; i < files.count; i++) {
		autofree char *problem = agent_file_attach(fields, NULL, NULL, files.items[i]);
		if (problem) {
			attachments_remove(fields);
			die(EX_NOINPUT, "%s", problem);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"workspace", required_argument, NULL, 'w'},
	                                        {"provider", required_argument, NULL, PROVIDER},
	                                        {"model", required_argument, NULL, MODEL},
	                                        {"file", required_argument, NULL, 'f'},
	                                        {"no-stdin", no_argument, NULL, 'n'},
	                                        {"new", no_argument, NULL, NEW},
	                                        {"wait", no_argument, NULL, WAIT},
	                                        {"json", no_argument, NULL, JSON},
	                                        {"command", no_argument, NULL, COMMAND},
	                                        {0}};
	static char *text;
	program_start_helper(argv, usage);
	program_set_name("claw send");
	fields = json_make("{kind: prompt}");
	for (int option;
	     !begins_text(argv[optind]) && (option = program_option(argc, argv, options)) != -1;)
		take_option(option);
	settings_open(NULL);
	if (workspace)
		workspace_require(workspace);

	text = read_message(argv + optind);
	if (text_blank(text) && !files.count)
		program_misuse("there is nothing to send: give a message, as arguments or on stdin");
	attach_files();
	client_open((struct client){.show = show, .workspace = workspace});
	client_send(text, json_copy(fields));
	client_end_input(NULL);
	return loop_run();
}
