#include "progress_text.h"

#include "base/text/text.h"

#define TAIL_BYTES 16384
#define LINE_UNITS 80
#define TODO_SHOWN 7

/* Guesses: if the first fence names no language and a blank line follows, it closes a block. */
static bool starts_in_code(const char *tail)
{
	const char *fence = strstr(tail, "\n```");
	return fence && text_starts(fence, "\n```\n\n");
}

char *progress_answer(const cJSON *progress)
{
	size_t length = strlen(record_message(progress));
	const char *tail = record_message(progress) + (length > TAIL_BYTES ? length - TAIL_BYTES : 0);
	bool is_cut = length > TAIL_BYTES || json_number(progress, "offset");
	return format("%s%s", is_cut && starts_in_code(tail) ? "```\n" : "", tail);
}

static void add_line(struct buf *lines, const char *mark, const char *text)
{
	if (!text || text_blank(text))
		return;
	autofree char *line = text_one_line(text), *clipped = text_clip(line, LINE_UNITS);
	buf_printf(lines, "%s%s\n", mark, clipped);
}

/* A long list is shown from just before its first unfinished item. */
static void add_todo(struct buf *lines, const cJSON *todo)
{
	int count = cJSON_GetArraySize(todo), finished = 0;
	for (const cJSON *item = json_first(todo); json_is(item, "status", "completed");
	     item = item->next)
		finished++;
	int first = finished - 1 < count - TODO_SHOWN ? finished - 1 : count - TODO_SHOWN;
	if (first > 0)
		buf_printf(lines, "✓ %d more\n", first);
	int i = first > 0 ? first : 0;
	for (int end = i + TODO_SHOWN; i < end && i < count; i++) {
		const cJSON *item = cJSON_GetArrayItem(todo, i);
		const char *mark = json_is(item, "status", "completed")     ? "✓ "
		                   : json_is(item, "status", "in_progress") ? "→ "
		                                                            : "○ ";
		add_line(lines, mark, json_string(item, "text"));
	}
	if (i < count)
		buf_printf(lines, "… %d more\n", count - i);
	buf_puts(lines, count ? "\n" : "");
}

char *progress_work(const cJSON *progress)
{
	struct buf lines = {0};
	add_todo(&lines, json_get(progress, "todo"));
	json_each (step, json_get(progress, "steps"))
		add_line(&lines, "· ", cJSON_GetStringValue(step));
	if (!json_get(progress, "steps"))
		add_line(&lines, "· ", json_string(progress, "activity"));
	return buf_take(&lines);
}
