#include "steps.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "store/stage/stage.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <unistd.h>

#define LINE_UNITS 200
#define RECENT_MAX 4
#define TODO_MAX 100
#define FILE_MAX (4 << 20) /* at least 5,000 steps */

void steps_start(struct steps *steps, const cJSON *record, const char *workspace)
{
	*steps = (struct steps){.started = clock_steady(), .recent = cJSON_CreateArray()};
	/* A heartbeat must not replace the steps of the turn that the owner last saw. */
	if (wiring.no_keep || json_is(record, "source", "heartbeat"))
		return;
	autofree char *topic = session_topic(record);
	autofree char *file = format("steps/%s", topic ? topic : "main");
	steps->path = workspace_state(workspace, file);
	unlink(steps->path);
}

/* Takes `entry` over. A failure loses only a line of /steps, so it is not reported. */
static void save(const struct steps *steps, cJSON *entry)
{
	autojson cJSON *owned = entry;
	if (!steps->path || !directory_make_parent(steps->path))
		return;
	autofree char *json = json_print(owned), *line = format("%s\n", json);
	autoclose int fd = open(steps->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (fd >= 0 && lseek(fd, 0, SEEK_END) < FILE_MAX)
		fd_write(fd, line, strlen(line));
}

static char *safe_line(const char *text)
{
	autofree char *clipped = secret_clip(text, LINE_UNITS);
	return text_one_line(clipped);
}

const char *steps_add(struct steps *steps, const cJSON *event)
{
	const char *name = json_string(event, "name"), *detail = json_text(event, "detail");
	autofree char *text = name ? format("%s%s%s", name, *detail ? ": " : "", detail)
	                           : xstrdup(json_text(event, "text"));
	autofree char *line = safe_line(text);
	save(steps, json_make("{elapsed: %lld, step: %s}", clock_steady() - steps->started, line));
	cJSON *step = cJSON_CreateString(line);
	cJSON_AddItemToArray(steps->recent, step);
	if (cJSON_GetArraySize(steps->recent) > RECENT_MAX)
		cJSON_DeleteItemFromArray(steps->recent, 0);
	return step->valuestring;
}

void steps_set_todo(struct steps *steps, const cJSON *items)
{
	cJSON_Delete(steps->todo);
	steps->todo = cJSON_CreateArray();
	int count = 0;
	for (const cJSON *item = json_first(items); item && count++ < TODO_MAX; item = item->next) {
		autofree char *text = safe_line(json_text(item, "text"));
		const char *status = json_text(item, "status");
		cJSON_AddItemToArray(
		    steps->todo, json_make("{text: %s, status: %s}", text,
		                           text_in(status, "in_progress completed") ? status : "pending"));
	}
	save(steps, json_make("{todo: %p}", json_copy(steps->todo)));
}

void steps_describe(const struct steps *steps, cJSON *progress)
{
	json_set_number(progress, "elapsed", (double)(clock_steady() - steps->started));
	json_set(progress, "steps", json_copy(steps->recent));
	json_set(progress, "todo", json_copy(steps->todo));
}

void steps_free(struct steps *steps)
{
	free(steps->path);
	cJSON_Delete(steps->recent);
	cJSON_Delete(steps->todo);
	*steps = (struct steps){0};
}
