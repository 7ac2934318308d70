/* The lines of Claude Code, Codex or Pi, which a sandboxed agent is free to forge. */
#include "../fuzz.h"

#include "driver/transcript.h"

static void expect_event(cJSON *event)
{
	expect_json(event);
	assert(text_in(json_text(event, "type"), "session text tool todo note limits done failed"));
	if (json_is(event, "type", "done"))
		assert(text_ends(json_text(event, "text"), json_text(event, "last")));
	cJSON_Delete(event);
}

void fuzz(const char *bytes, size_t length)
{
	struct transcript transcript = {.emit = expect_event};
	for (size_t at = 0, size; at < length; at += size + 1) {
		const char *end = memchr(bytes + at, '\n', length - at);
		size = end ? (size_t)(end - bytes) - at : length - at;
		autojson cJSON *line = json_parse(bytes + at, size, NULL);
		for (size_t i = 0; parsers[i]; i++)
			parsers[i]->parse(&transcript, line);
	}
	transcript_clear(&transcript);
}
