/* A model's Markdown, as the messages that one platform can show. */
#pragma once

#include "base/text/json.h"

struct markup {
	const char *channel; /* one that markup_knows */
	const char *markdown;
	const char *footer; /* optional: a last paragraph, shown as it is */
	size_t limit;       /* on a part, if it is to be lower than the platform's own */
	bool literal;       /* `markdown` too is shown as it is */
};

bool markup_knows(const char *channel);

/*
 * An array of parts, each within the limit and none blank. A part has "text", in the platform's own
 * marks. Telegram's has "entities" instead, if any, and "plain" if the text alone would lack the
 * address of a link. Caller frees.
 */
cJSON *markup_parts(const struct markup *markup);

/* One part with the end of the text and the footer in italics; NULL if blank. Caller frees. */
cJSON *markup_preview(const struct markup *markup);
