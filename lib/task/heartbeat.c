#include "task/heartbeat.h"

#include "access/access.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "task/when.h"
#include "workspace/workspace.h"

#define BYTES_READ 100000

/* Headings, comments, rules, fences and empty or ticked list items ask for nothing. */
static bool asks_something(const char *text)
{
	while (*(text += strspn(text, TEXT_SPACE "-*+_=>[]`~.)0123456789"))) {
		const char *closer = text_starts(text, "<!--") ? "-->" : "\n";
		bool heading = *text == '#' && strchr(TEXT_SPACE, text[strspn(text, "#")]);
		bool ticked = text_starts(text, "x]") || text_starts(text, "X]");
		if (*closer == '\n' && !heading && !ticked)
			return true;
		const char *end = strstr(text, closer);
		text = end ? end + strlen(closer) : "";
	}
	return false;
}

char *heartbeat_prompt(time_t *written)
{
	static const char *const files[] = {HEARTBEAT_FILE, "HEARTBEAT.md"};
	struct buf prompt = {0};
	*written = 0;
	for (size_t i = 0; i < COUNT(files); i++) {
		struct stat status = {0};
		autofree char *text = workspace_text(WORKSPACE_MAIN, files[i], BYTES_READ, &status);
		/* Where letter case does not matter, the two names are one file. */
		if (!asks_something(text) || text_starts(buf_text(&prompt), text))
			continue;
		buf_paragraph(&prompt, text);
		if (status.st_size > BYTES_READ)
			buf_paragraph(&prompt, "[The file goes on: read the rest there.]");
		if (status.st_mtime > *written)
			*written = status.st_mtime;
	}
	return prompt.data;
}

static char *active_hours(time_t *opens, time_t *closes)
{
	const char *text = setting_text("monitoring.active_hours");
	return when_hours(text && !text_blank(text) ? text : "0-24", opens, closes);
}

char *heartbeat_settings_error(void)
{
	time_t opens, closes;
	autofree char *error = active_hours(&opens, &closes);
	return error ? format("monitoring.active_hours: %s", error) : NULL;
}

/* `instant` if it is within the active hours, or else when they next begin. */
static time_t first_active(time_t instant)
{
	time_t opens, closes, wall = calendar_wall(NULL, instant);
	autofree char *error = active_hours(&opens, &closes);
	if (error)
		return NEVER;
	time_t open_for = (wall - opens) % DAY_S, length = (closes - opens + DAY_S) % DAY_S;
	if (!length || open_for < length)
		return instant;
	time_t opening = calendar_instant(NULL, wall - open_for + DAY_S);
	return opening > instant ? opening : instant; /* earlier only when DST repeats an hour */
}

bool heartbeat_is_active(time_t instant)
{
	return first_active(instant) == instant;
}

time_t heartbeat_next(time_t after)
{
	time_t interval = (time_t)setting_count("monitoring.heartbeat_interval");
	if (!interval)
		return NEVER;
	return first_active(after + interval - after % interval);
}
