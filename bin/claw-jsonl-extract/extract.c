#include "extract.h"

#include "base/log.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "driver/transcript.h"

#include <stdio.h>
#include <unistd.h>

/*
 * Most of a transcript is tool output and deltas. A line that starts so is not parsed, unless it
 * holds the needle. Keys in any other order only cost the time to parse them.
 */
static const struct {
	const char *start, *needle;
	bool makes_events;
} skippable[] = {
    {"{\"type\":\"stream_event\"", NULL, true},
    {"{\"type\":\"user\"", NULL, false},
    {"{\"type\":\"item.started\"", NULL, true},
    {"{\"type\":\"item.completed\"", "\"agent_message\"", false},
    {"{\"method\":\"item/completed\"", "\"agentMessage\"", false},
    {"{\"method\":\"item/commandExecution/", NULL, false},
    {"{\"type\":\"message_update\"", NULL, true},
    {"{\"type\":\"message_start\"", NULL, false},
    {"{\"type\":\"message_end\"", "\"assistant\"", false},
    {"{\"type\":\"tool_execution_start\"", NULL, true},
    {"{\"type\":\"tool_execution_", NULL, false},
    {"{\"type\":\"turn_end\"", NULL, false},
    {"{\"type\":\"agent_end\"", NULL, false},
};

static enum extract wanted;
static bool to_terminal, any_turn, any_failed;
static struct timer flush_timer;

static void flush(void *context)
{
	if (fflush(stdout))
		errno == EPIPE ? exit(EX_IOERR) : die(EX_IOERR, "cannot write: %s", strerror(errno));
}

static void print(const char *text)
{
	autofree char *harmless = to_terminal ? text_for_terminal(text) : NULL;
	puts(harmless ? harmless : text);
	if (!flush_timer.running) /* once all that has arrived is dealt with */
		timer_start(&flush_timer, 0, flush, NULL);
}

static void print_json(const cJSON *value)
{
	autofree char *line = json_print(value);
	print(line);
}

static void hear_event(cJSON *event)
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

static struct transcript transcript = {.emit = hear_event};

static bool can_skip(const char *line)
{
	for (size_t i = 0; i < COUNT(skippable); i++)
		if (text_starts(line, skippable[i].start))
			return !(skippable[i].needle && strstr(line, skippable[i].needle)) &&
			       !(skippable[i].makes_events && wanted == EXTRACT_EVENTS);
	return false;
}

static void hear_line(void *context, const char *line, size_t length)
{
	if (!line)
		log_warn("skipped a line over the limit of %zu MiB", STREAM_LINE_MAX >> 20);
	if (!line || can_skip(line))
		return;
	autojson cJSON *parsed = json_parse(line, length, NULL);
	claude_hear(&transcript, parsed);
	codex_hear(&transcript, parsed);
	pi_hear(&transcript, parsed);
	/* Pi refuses a prompt, for want of a key for instance, without beginning a turn. */
	if (json_is(parsed, "command", "prompt") && json_string(parsed, "error") && !transcript.busy)
		transcript_failed(&transcript, failure_cause(0, json_text(parsed, "error")),
		                  json_text(parsed, "error"));
}

static void input_ended(void *context)
{
	loop_exit(EX_OK);
}

int extract_run(int fd, enum extract what)
{
	static struct reader input = {.line = hear_line, .ended = input_ended};
	wanted = what;
	to_terminal = isatty(STDOUT_FILENO);
	reader_start(&input, fd);
	loop_run();
	flush(NULL);
	if (transcript.busy)
		die(EX_DATAERR, "the input ends in the middle of a turn");
	if (!any_turn)
		die(EX_DATAERR, "the input holds no turn of Claude Code, Codex or Pi");
	if (wanted == EXTRACT_SESSION && !transcript.session && !any_failed)
		die(EX_DATAERR, "the input names no session");
	return any_failed ? EXIT_FAILURE : EX_OK;
}
