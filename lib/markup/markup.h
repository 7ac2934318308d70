/* A model's Markdown, as the messages that one platform can show. */
#pragma once

#include "base/text/json.h"

struct markup {
	const char *channel; /* one that has a manifest */
	const char *markdown;
	const char *footer; /* optional: a last paragraph, shown as it is */
	const cJSON *files; /* optional: those that are sent with it, as in a record */
	size_t limit;       /* on a part, if it is to be lower than the platform's own */
	bool literal;       /* `markdown` too is shown as it is */
};

/*
 * An array of parts, each within the limit and none blank. A part has "text". Where styles are not
 * written into that, it may also have "entities", which lists them, and "plain", which is the text
 * with each link's URL written out. Caller frees.
 */
cJSON *markup_parts(const struct markup *markup);

/* One part with the end of the text and the footer in italics; NULL if blank. Caller frees. */
cJSON *markup_preview(const struct markup *markup);
