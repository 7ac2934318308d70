#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "driver/transcript.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] = "usage: claw-jsonl-extract [-a | -s | -u | -e] [FILE]\n"
                            "Print the final text of each turn in a coding agent's JSON lines.\n\n"
                            "  -a, --all      all that the agent said, before its tool calls too\n"
                            "  -s, --session  the session's id\n"
                            "  -u, --usage    each turn's tokens and cost, as JSON\n"
                            "  -e, --events   the events of claw-driver(7)\n";

static enum {
	EXTRACT_FINAL,
	EXTRACT_ALL = 'a',
	EXTRACT_SESSION = 's',
	EXTRACT_USAGE = 'u',
	EXTRACT_EVENTS = 'e',
} wanted;
static bool to_terminal, any_turn, any_failed;
static struct timer flush_timer;

static void flush(void *context)
{
	if (program_flush())
		exit(EX_IOERR);
}

static void print(const char *text)
{
	autofree char *safe = to_terminal ? text_for_terminal(text) : NULL;
	puts(safe ? safe : text);
	if (!flush_timer.running) /* once all that has arrived is dealt with */
		timer_start(&flush_timer, 0, flush, NULL);
}

static void print_json(const cJSON *value)
{
	autofree char *line = json_print(value);
	print(line);
}

static void on_event(cJSON *event)
{
	bool done = json_is(event, "type", "done"), failed = json_is(event, "type", "failed");
	const char *text = json_text(event, "text"), *last = json_string(event, "last");
	any_turn |= done || failed;
	any_failed |= failed;
	if (wanted == EXTRACT_EVENTS)
		print_json(event);
	else if (wanted == EXTRACT_SESSION && json_is(event, "type", "session"))
		print(json_text(event, "id"));
	else if (wanted == EXTRACT_USAGE && (done || failed))
		print_json(json_get(event, "usage"));
	else if ((wanted == EXTRACT_FINAL || wanted == EXTRACT_ALL) && done && *text)
		print(wanted == EXTRACT_FINAL && last ? last : text);
	if (failed)
		log_warn("the turn failed (%s): %s", json_text(event, "cause"), text);
	cJSON_Delete(event);
}

static struct transcript transcript = {.emit = on_event};

static bool can_skip(const char *line)
{
	for (size_t i = 0; parsers[i]; i++)
		for (const struct skippable *kind = parsers[i]->skippable; kind->start; kind++)
			if (text_starts(line, kind->start))
				return !(kind->unless && strstr(line, kind->unless)) &&
				       !(kind->makes_events && wanted == EXTRACT_EVENTS);
	return false;
}

static void on_line(void *context, const char *line, size_t length)
{
	if (!line)
		log_warn("skipped a line over the limit of %zu MiB", STREAM_LINE_MAX >> 20);
	if (!line || can_skip(line))
		return;
	autojson cJSON *parsed = json_parse(line, length, NULL);
	for (size_t i = 0; parsers[i]; i++)
		parsers[i]->parse(&transcript, parsed);
}

static void input_ended(void *context)
{
	loop_exit(EX_OK);
}

static int extract(int fd)
{
	static struct reader input = {.line = on_line, .ended = input_ended};
	to_terminal = isatty(STDOUT_FILENO);
	reader_start(&input, fd);
	loop_run();
	flush(NULL);
	if (transcript.busy)
		die(EX_DATAERR, "the input ends in the middle of a turn");
	if (!any_turn)
		die(EX_DATAERR, "the input holds no turn of an agent that claw knows");
	if (wanted == EXTRACT_SESSION && !transcript.session && !any_failed)
		die(EX_DATAERR, "the input names no session");
	return any_failed ? EXIT_FAILURE : EX_OK;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"all", no_argument, NULL, EXTRACT_ALL},
	                                        {"session", no_argument, NULL, EXTRACT_SESSION},
	                                        {"usage", no_argument, NULL, EXTRACT_USAGE},
	                                        {"events", no_argument, NULL, EXTRACT_EVENTS},
	                                        {0}};
	program_start(argv, usage);
	for (int option; (option = program_option(argc, argv, options)) != -1; wanted = option)
		if (wanted != EXTRACT_FINAL)
			program_misuse("choose one thing to print");
	if (argc - optind > 1)
		program_misuse("give one file, or none");
	const char *path = text_equal(argv[optind], "-") ? NULL : argv[optind];
	int fd = path ? open(path, O_RDONLY) : STDIN_FILENO;
	if (fd < 0)
		die(EX_NOINPUT, "cannot read %s: %s", path, strerror(errno));
	return extract(fd);
}
