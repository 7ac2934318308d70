/* Styled text, which every platform's parts are made from. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/* From the outermost to the innermost. */
enum style {
	STYLE_QUOTE = 1 << 0,
	STYLE_BLOCK = 1 << 1, /* of code, or a table */
	STYLE_LINK = 1 << 2,
	STYLE_BOLD = 1 << 3,
	STYLE_ITALIC = 1 << 4,
	STYLE_STRIKE = 1 << 5,
	STYLE_CODE = 1 << 6,
};

#define STYLE_COUNT 7

/* A stretch of text with the same styles throughout. */
struct run {
	size_t end; /* it starts where the one before it ends */
	unsigned styles;
	const char *attribute; /* a link's URL or a block's language, else NULL */
};

/* Starts as {0}. */
struct document {
	struct buf text;
	struct run *runs;
	size_t count, capacity;
	struct strings attributes;
	struct strings pictures; /* the address of each */
};

void document_add(struct document *document, const char *text, size_t length, unsigned styles,
                  const char *attribute);
char *document_keep_attribute(struct document *document, const char *attribute); /* copies it */
const struct run *document_run_at(const struct document *document, size_t offset);
void document_free(struct document *document);

struct layout {
	const char *bullet;
	bool keeps_tabs;    /* in the indentation of code; otherwise each becomes four spaces */
	const cJSON *files; /* sent with the text; a picture that is one's `link` shows no address */
};

/* Fills an empty document. `markdown` has no controls but newline and tab. */
void document_from_markdown(struct document *document, const char *markdown, struct layout layout);
