#include "prompt.h"

#include "access/access.h"
#include "base/text/text.h"
#include "workspace/workspace.h"

cJSON *prompt_record(const struct buf *bytes, const char *workspace, const char **refusal)
{
	*refusal = memchr(buf_text(bytes), '\0', bytes->length) ? "it is not UTF-8 text" : NULL;
	autofree char *text =
	    text_trim(text_unix_lines(text_from_bytes(buf_text(bytes), bytes->length)));
	if (*refusal || !*text)
		return NULL;
	cJSON *record = workspace_route(workspace ? workspace : WORKSPACE_MAIN);
	json_set_string(record, "workspace", workspace);
	json_set_string(record, "message", text);
	json_set_string(record, "kind", "prompt");
	json_set_string(record, "source", "inject");
	json_set(record, "progress", cJSON_CreateTrue());
	autofree char *line = record_line(record); /* escaping may make it too long */
	if (line)
		return record;
	*refusal = PROMPT_TOO_LARGE;
	cJSON_Delete(record);
	return NULL;
}
