/* Reading lines from a descriptor and writing to one, without ever blocking the loop. */
#pragma once

#include "base/process/loop.h"
#include "base/text/buf.h"

#define STREAM_LINE_MAX ((size_t)16 << 20)

/* Callbacks may stop a reader but not free it. */
struct reader {
	/* Gets each line without its LF or CRLF, or NULL for one past STREAM_LINE_MAX. */
	void (*line)(void *context, const char *line, size_t length);
	/* Or, instead of `line`, the bytes as they come. */
	void (*bytes)(void *context, const char *bytes, size_t length);
	callback *ended; /* optional */
	void *context;

	int fd;
	bool open, overlong;
	struct buf partial;
};

void reader_start(struct reader *reader, int fd);
void reader_pause(struct reader *reader, bool paused);
void reader_finish(struct reader *reader); /* reads what is waiting, then ends as at EOF */
void reader_stop(struct reader *reader);   /* the descriptor stays open */

struct writer {
	callback *broken;  /* optional: the other end has gone, even if nothing is being written */
	callback *flushed; /* optional */
	void *context;

	int fd;
	bool open, closing;
	size_t write_max, written;
	struct buf pending;
};

void writer_start(struct writer *writer, int fd);
void writer_add(struct writer *writer, const char *bytes, size_t length);
void writer_line(struct writer *writer, const char *line);
void writer_close(struct writer *writer); /* closes the descriptor once all is written */
void writer_stop(struct writer *writer);  /* drops what is pending; the descriptor stays open */
