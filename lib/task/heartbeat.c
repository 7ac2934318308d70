#include "task/heartbeat.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "task/when.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <fcntl.h>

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
	autoclose int fd = workspace_open_or_alert(WORKSPACE_MAIN, HEARTBEAT_FILE, O_RDONLY);
	if (fd < 0 && errno == ENOENT)
		fd = workspace_open_or_alert(WORKSPACE_MAIN, "HEARTBEAT.md", O_RDONLY);
	autobuf struct buf bytes = {0};
	struct stat status;
	if (fd < 0 || fstat(fd, &status))
		return NULL;
	bool whole = fd_read(fd, &bytes, BYTES_READ);
	autofree char *text = text_trim(text_from_bytes(buf_text(&bytes), bytes.length));
	*written = (time_t)(platform_modified(&status) / 1000000);
	if (!asks_something(text))
		return NULL;
	return format("%s%s", text, whole ? "" : "\n\n[The file goes on: read the rest there.]");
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
