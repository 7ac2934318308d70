/* Finds the sessions that the owner has had with their own agent in a project's directory. */
#include "driver/session_files.h"

#include "base/platform/platform.h"
#include "base/text/text.h"
#include "driver/driver.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <stdio.h>

#define LISTED_MAX 10
#define LINES_READ_MAX 100
#define OPENING_UNITS 200

/* What the owner typed, or NULL. Agents add messages of their own, in tags or under a heading. */
static const char *typed_text(const cJSON *message)
{
	const cJSON *content = json_get(message, "content");
	const char *text = cJSON_GetStringValue(content);
	json_each (part, content)
		if (json_string(part, "text"))
			text = json_string(part, "text");
	bool added = !text || *text == '<' || text_starts(text, "# AGENTS.md");
	return json_is(message, "role", "user") && !added ? text : NULL;
}

/* {id, opening}, or NULL if the session is another directory's, or a subagent's. Caller frees. */
static cJSON *describe(const struct session_keys *keys, const char *path, const char *desk)
{
	FILE *file = fopen(path, "re");
	autofree char *text = NULL, *id = NULL, *opening = NULL;
	size_t capacity = 0;
	for (int count = 0; file && count < LINES_READ_MAX && !(id && opening); count++) {
		ssize_t length = getline(&text, &capacity, file);
		autojson cJSON *line = length < 0 ? NULL : json_parse(text, (size_t)length, NULL);
		bool is_head = !id && json_string(line, keys->directory);
		if (length < 0 || (is_head && (!json_is(line, keys->directory, desk) ||
		                               (keys->subagent && json_get(line, keys->subagent)))))
			break;
		if (is_head)
			id = xstrdup(json_text(line, keys->id));
		const char *typed = typed_text(json_get(line, keys->message));
		if (typed && !opening)
			opening = text_trim(text_clip(typed, OPENING_UNITS));
	}
	if (file)
		fclose(file);
	return id && text_is_name(id) ? json_make("{id: %s, opening: %s}", id, opening) : NULL;
}

void session_files_list(const char *provider, const struct session_files *files)
{
	autoproject struct project project = project_of(driver_workspace());
	autostrings struct strings found = {0};
	autojson cJSON *sessions = cJSON_CreateArray();
	if (project.desk && !workspace_is_shared(driver_workspace()))
		session_files_find(provider, files, "*", &found);
	for (size_t i = 0; i < found.count && cJSON_GetArraySize(sessions) < LISTED_MAX; i++) {
		struct stat status = {0};
		cJSON *session = describe(&files->keys, found.items[i], project.desk);
		if (!session)
			continue;
		stat(found.items[i], &status);
		long long at = platform_modified(&status) / 1000;
		json_set_number(session, "at", (double)at);
		cJSON_AddItemToArray(sessions, session);
	}
	autofree char *text = json_print(sessions);
	driver_done(text);
}
