/* The driver for any shell line: the message on its stdin, the answer on its stdout. */
#include "driver/driver.h"
#include "base/log.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

/* Runs nothing, but checks the line's syntax, and that a plain first word is a program. */
static char check_script[] =
    "sh -nc \"$1\" || exit; set -f; set -- $1; case $1 in *[!A-Za-z0-9._/-]*) ;; "
    "*) command -v \"$1\" >/dev/null || { echo \"$1 is not found\" >&2; exit 127; } ;; esac; "
    "echo 'models.command.run can be started.'";

static size_t streamed; /* bytes of its output */
static bool aborted;

static void stream(void *context, const char *bytes, size_t length)
{
	struct child *child = context;
	struct buf *output = &child->output;
	child->overflowed |= output->length + length > CHILD_OUTPUT_MAX;
	if (child->overflowed) {
		child_end(child);
		return;
	}
	buf_add(output, bytes, length);
	size_t end = output->length; /* the last character may not be whole yet, unless it is ASCII */
	while (end > streamed && (output->data[end - 1] & 0xC0) == 0x80)
		end--;
	end -= end > streamed && (output->data[end - 1] & 0x80);
	autofree char *text = text_from_bytes(output->data + streamed, end - streamed);
	streamed = end;
	if (*text)
		driver_emit(json_make("{type: text, text: %s}", text));
}

static void finished(void *context, struct child *child)
{
	if (child->status || child->ending) {
		autofree char *reason = child_failure(child);
		const char *cause = aborted ? "aborted" : child->status == 127 ? "missing" : "other";
		driver_fail(cause, "models.command.run failed with %s", reason);
		return;
	}
	autofree char *answer = text_from_bytes(buf_text(&child->output), child->output.length);
	for (size_t end = strlen(answer); end && strchr("\r\n", answer[end - 1]);)
		answer[--end] = '\0';
	driver_done(answer);
}

static void run(const cJSON *request)
{
	autofree char *line = xstrdup(setting_text("models.command.run"));
	if (!line) {
		driver_fail("missing", "the provider is command, but models.command.run is not set");
		return;
	}
	const char *message = json_text(request, "text");
	bool only_check = json_is(request, "type", "check");
	long long written = json_integer(request, "written");
	autofree char *variable =
	    format("CLAW_WRITTEN=%lld", (written ? written : clock_now()) / SECOND);
	char *argv[] = {"/usr/bin/env", variable, "/bin/sh", "-c", line, NULL};
	char *check_argv[] = {"/bin/sh", "-c", check_script, "sh", line, NULL};
	struct child_plan plan = {.argv = only_check ? check_argv : argv, .exited = finished};
	struct child *child = driver_launch_with_input(plan, message, strlen(message));
	streamed = 0;
	aborted = false;
	if (child)
		child->out.bytes = stream;
}

static void serve(const cJSON *request)
{
	const char *type = json_text(request, "type");
	if (text_in(type, "prompt check") && !driver_agent()) {
		run(request);
	} else if (text_equal(type, "compact")) {
		driver_done("A command keeps no session to compact.");
	} else if (text_equal(type, "steer")) {
		driver_emit(json_make("{type: steered, ok: false}"));
	} else if (text_equal(type, "abort") && driver_agent()) {
		aborted = true;
		child_end(driver_agent());
	}
}

int main(int argc, char **argv)
{
	const char *mode = json_string(driver_open(argc, argv, "command"), "type");
	if (mode && !text_equal(mode, "check"))
		die(EX_UNAVAILABLE, "a command has no models, sessions or interface of its own");
	return driver_run(serve);
}
