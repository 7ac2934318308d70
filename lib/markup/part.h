/* One part while it is being written, in one platform's dialect. Private to this folder. */
#pragma once

#include "base/text/json.h"
#include "markup/document.h"

struct mark {
	enum style style;
	const char *note;
	size_t start; /* in units */
	char *closer; /* what ends it, if anything; the page frees it */
	cJSON *entity;
};

struct page {
	const struct dialect *dialect;
	const struct document *document;
	size_t limit;
	struct buf text;
	size_t units, owed; /* `owed` is for the closers */
	struct mark marks[STYLES];
	size_t depth;
	bool full; /* for a reason of the dialect's own */

	cJSON *entities;
	size_t entity_count;
	struct buf plain;
	size_t plain_from, plain_extra;
	const char *verbatim_until;
};

/* `at` points into the document, at the character that is about to be written. */
struct dialect {
	const char *name;
	struct habits habits;
	size_t limit;
	bool counts_code_points; /* and not UTF-16 units */
	bool marks_in_text;      /* so quotes are marked on each line, and other styles end with it */
	unsigned (*adapt)(struct page *page, const char *at, const struct run *run); /* its styles */
	void (*open)(struct page *page, struct mark *mark, const char *at);
	void (*close)(struct page *page, const struct mark *mark);         /* optional */
	void (*guard)(struct page *page, const char *at, unsigned styles); /* optional: escapes */
};

extern const struct dialect telegram_dialect, discord_dialect, whatsapp_dialect;

void page_put(struct page *page, const char *text);

/* Writes the document from `start`, up to `end` or the first character too many, and says which. */
size_t page_fill(struct page *page, size_t start, size_t end);
cJSON *page_finish(struct page *page); /* NULL if blank; caller frees; the page is spent */
