#include "terminal/screen.h"

#include "base/text/text.h"

#include <unistd.h>

static char *about, *activity; /* the message being answered, and what the agent is doing */
static struct buf shown;       /* the start of the answer, which is already on the screen */
static bool mid_line;

static void put(const char *text, FILE *stream)
{
	autofree char *safe = isatty(fileno(stream)) ? text_for_terminal(text) : NULL;
	fputs(safe ? safe : text, stream);
	if (*text)
		mid_line = !text_ends(text, "\n");
}

static void end_line(void)
{
	put(mid_line ? "\n" : "", stdout);
}

static void show_note(const char *text)
{
	const char *no_colour = getenv("NO_COLOR");
	bool dim = !no_colour || !*no_colour;
	autofree char *line = text_one_line(text);
	end_line();
	printf("%s(%s)%s\n", dim ? "\033[2m" : "", line, dim ? "\033[0m" : "");
}

void screen_progress(const cJSON *progress)
{
	if (json_true(progress, "waiting")) {
		show_note("waiting for another turn");
		return;
	}
	if (!json_is(progress, "inReplyTo", about)) {
		replace(&about, xstrdup(json_string(progress, "inReplyTo")));
		buf_free(&shown);
	}
	const char *tail = record_message(progress), *now = json_string(progress, "activity");
	size_t offset = (size_t)json_integer(progress, "offset");
	if (offset <= shown.length && text_starts(tail, buf_text(&shown) + offset)) {
		const char *fresh = tail + (shown.length - offset);
		put(fresh, stdout);
		buf_puts(&shown, fresh);
	}
	if (now && !text_equal(now, activity))
		show_note(now);
	replace(&activity, xstrdup(now));
	fflush(stdout);
}

bool screen_reply(const cJSON *reply, FILE *stream)
{
	const char *text = record_message(reply);
	if (json_is(reply, "inReplyTo", about) && text_starts(text, buf_text(&shown)) && shown.length)
		text += shown.length;
	else
		end_line();
	put(text, stream);
	put("\n", stream);

	int number = 0;
	json_each (button, json_get(reply, "buttons")) {
		autofree char *line =
		    json_true(reply, "question")
		        ? format("  %d. %s\n", ++number, json_text(button, "label"))
		        : format("  %s: %s\n", json_text(button, "label"), json_text(button, "data"));
		put(line, stream);
	}
	json_each (file, json_get(reply, "files")) {
		autofree char *line = format("[%s]\n", json_text(file, "path"));
		put(line, stream);
	}
	return fflush(stream) == 0;
}
