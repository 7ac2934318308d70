#include "store/record/lines.h"

#include "base/process/stream.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

void record_lines_flush(struct record_lines *lines)
{
	autobuf struct buf whole = lines->spread;
	lines->spread = (struct buf){0};
	if (whole.length)
		lines->take(lines->context, whole.length > STREAM_LINE_MAX ? NULL : whole.data,
		            whole.length);
}

void record_lines_add(struct record_lines *lines, const char *line, size_t length)
{
	size_t start = line && text_starts(line, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
	/* Splitting UTF-16 at its newlines leaves lines of only a NUL. */
	if (line && text_blank_bytes(line + start, length - start))
		return;
	bool opens =
	    line && strchr("{[", line[start]) && text_blank_bytes(line + start + 1, length - start - 1);
	bool goes_on = line && lines->spread.length && strchr(" \t\"}]", *line);
	if (!goes_on)
		record_lines_flush(lines);
	if (!goes_on && !opens) {
		lines->take(lines->context, line, length);
		return;
	}
	if (lines->spread.length <= STREAM_LINE_MAX) {
		buf_add(&lines->spread, line, length);
		buf_puts(&lines->spread, "\n");
	}
	if (*line == '}' || *line == ']')
		record_lines_flush(lines);
}
