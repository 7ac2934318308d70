/* Finds the records in a stream of lines: one on each, or spread over several, as jq prints. */
#pragma once

#include "base/text/buf.h"

struct record_lines {
	/* Gets the text of each record, right or wrong, or NULL for one past STREAM_LINE_MAX. */
	void (*take)(void *context, const char *text, size_t length);
	void *context;

	struct buf spread; /* the lines so far of a record that has several */
};

/* Takes each line as a reader gives it. */
void record_lines_add(struct record_lines *lines, const char *line, size_t length);
void record_lines_flush(struct record_lines *lines); /* at the end of the input */
