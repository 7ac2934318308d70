/* A long text is sent as several messages, its parts. This writes one, in a platform's dialect. */
#pragma once

#include "base/text/json.h"
#include "markup/document.h"

/* A style that has been opened and not yet closed. */
struct span {
	enum style style;
	const char *attribute;
	size_t start; /* in units */
	char *closer; /* optional: the text that closes it, which the part frees */
	cJSON *entity;
};

/* A unit is what the platform counts towards its limit. */
struct part {
	const struct dialect *dialect;
	const struct document *document;
	size_t limit;
	struct buf text;
	size_t units, closer_units;     /* written, and reserved for closing the open spans */
	struct span spans[STYLE_COUNT]; /* outermost first */
	size_t depth;                   /* how many are open */

	/* The rest is for the dialect to set. */
	bool full;                  /* ends the part before the limit */
	const char *verbatim_until; /* the end of a word that must be shown exactly as it is */
	cJSON *entities;            /* styles, where they are sent beside the text */
	size_t entity_count;
	size_t entities_end;            /* how much of `text` they hold, where each has its own text */
	struct buf plain;               /* the text with each link's URL written out */
	size_t plain_copied, url_bytes; /* how much of `text` is in it, and what the URLs add */
};

/* How a platform shows styles. `at` is the document's character that is about to be written. */
struct dialect {
	const char *name;
	struct layout layout;
	size_t limit;
	bool counts_code_points; /* and not UTF-16 units */
	bool uses_markers;       /* quoted lines start with "> ", and a newline ends other styles */
	unsigned (*styles_at)(struct part *part, const char *at, const struct run *run);
	void (*open)(struct part *part, struct span *span, const char *at);
	void (*close)(struct part *part, const struct span *span);                    /* optional */
	void (*before_character)(struct part *part, const char *at, unsigned styles); /* optional */
	void (*finish)(struct part *part);                                            /* optional */
};

extern const struct dialect *const dialects[]; /* made by the Makefile; ends with NULL */

void part_put(struct part *part, const char *text);

/* Writes the document from `start`. Returns `end`, or the first offset that does not fit. */
size_t part_fill(struct part *part, size_t start, size_t end);

/* Frees the part's contents and returns them as JSON, or NULL if blank. Caller frees. */
cJSON *part_finish(struct part *part);
