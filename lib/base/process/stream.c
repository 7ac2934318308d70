#include "base/process/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define READ_BYTES 65536
#define PIPE_READS 16 /* enough to empty the largest pipe, but bounded, as a writer may go on */

static bool is_ready(int fd, short event)
{
	return poll(&(struct pollfd){.fd = fd, .events = event}, 1, 0) > 0;
}

static void end_line(struct reader *reader)
{
	size_t length = reader->partial.length;
	autofree char *line = buf_take(&reader->partial);
	bool overlong = reader->overlong;
	reader->overlong = false;
	if (length && line[length - 1] == '\r')
		line[--length] = '\0';
	reader->line(reader->context, overlong ? NULL : line, length);
}

static void split_lines(struct reader *reader, const char *at, const char *end)
{
	while (at < end && reader->open) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		size_t length = (size_t)((newline ? newline : end) - at);
		reader->overlong |= reader->partial.length + length > STREAM_LINE_MAX;
		if (reader->overlong)
			buf_free(&reader->partial);
		else
			buf_add(&reader->partial, at, length);
		if (!newline)
			return;
		end_line(reader);
		at = newline + 1;
	}
}

static void end_input(struct reader *reader)
{
	if (reader->partial.length || reader->overlong)
		end_line(reader);
	reader_stop(reader);
	if (reader->ended)
		reader->ended(reader->context);
}

static void read_some(void *context, short events)
{
	struct reader *reader = context;
	char bytes[READ_BYTES];
	ssize_t length = read(reader->fd, bytes, sizeof bytes);
	if (length > 0 && reader->line)
		split_lines(reader, bytes, bytes + length);
	else if (length > 0 && reader->bytes)
		reader->bytes(reader->context, bytes, (size_t)length);
	else if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
		end_input(reader);
}

void reader_start(struct reader *reader, int fd)
{
	reader->fd = fd;
	reader->open = true;
	reader_pause(reader, false);
}

void reader_pause(struct reader *reader, bool paused)
{
	if (reader->open && paused)
		loop_forget(reader->fd);
	else if (reader->open)
		loop_watch(reader->fd, POLLIN, read_some, reader);
}

void reader_finish(struct reader *reader)
{
	for (int i = 0; i < PIPE_READS && reader->open && is_ready(reader->fd, POLLIN); i++)
		read_some(reader, POLLIN);
	if (reader->open)
		end_input(reader);
}

void reader_stop(struct reader *reader)
{
	reader_pause(reader, true);
	reader->open = false;
	buf_free(&reader->partial);
}

static void write_some(void *context, short events);

static void flush(struct writer *writer)
{
	while (writer->written < writer->pending.length && is_ready(writer->fd, POLLOUT)) {
		size_t left = writer->pending.length - writer->written;
		ssize_t length = write(writer->fd, writer->pending.data + writer->written,
		                       left < writer->write_max ? left : writer->write_max);
		if (length < 0)
			break;
		writer->written += (size_t)length;
	}
	if (writer->written >= writer->pending.length / 2) {
		buf_shift(&writer->pending, writer->written);
		writer->written = 0;
	}
	bool work_left = writer->pending.length || writer->closing;
	loop_watch(writer->fd, work_left ? POLLOUT : 0, write_some, writer);
}

/* Callbacks are made only from here, so they never run inside writer_add. */
static void write_some(void *context, short events)
{
	struct writer *writer = context;
	errno = 0;
	flush(writer);
	bool broken = (events & ~POLLOUT) || (errno && errno != EAGAIN && errno != EINTR);
	if (!broken && writer->pending.length)
		return;
	if (broken || writer->closing)
		writer_stop(writer);
	if (writer->closing)
		close(writer->fd);
	callback *notify = broken ? writer->broken : writer->flushed;
	if (notify)
		notify(writer->context);
}

void writer_start(struct writer *writer, int fd)
{
	writer->fd = fd;
	writer->open = true;
	/* stdout is shared, so it must stay blocking. After poll, only PIPE_BUF bytes surely fit. */
	writer->write_max = fcntl(fd, F_GETFL) & O_NONBLOCK ? SSIZE_MAX : PIPE_BUF;
	flush(writer);
}

void writer_add(struct writer *writer, const char *bytes, size_t length)
{
	if (!writer->open)
		return;
	buf_add(&writer->pending, bytes, length);
	flush(writer);
}

void writer_line(struct writer *writer, const char *line)
{
	if (writer->open)
		buf_puts(&writer->pending, line);
	writer_add(writer, "\n", 1);
}

void writer_close(struct writer *writer)
{
	if (!writer->open)
		return;
	writer->closing = true;
	flush(writer);
}

void writer_stop(struct writer *writer)
{
	if (writer->open)
		loop_forget(writer->fd);
	writer->open = false;
	writer->written = 0;
	buf_free(&writer->pending);
}
