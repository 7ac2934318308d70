/* claw-queue put: commits the records on stdin. */
#include "base/log.h"
#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "manage.h"
#include "store/queue/direct.h"
#include "store/queue/queue.h"
#include "store/queue/spool.h"
#include "store/record/lines.h"

#include <stdio.h>
#include <unistd.h>

struct put_state {
	const char *queue;
	struct record_lines records;
	size_t line_number;
	int status;
};

static void put_record(void *context, const char *line, size_t length)
{
	struct put_state *put = context;
	autofree char *error =
	    line ? NULL : format("longer than the limit of %zu MiB", STREAM_LINE_MAX >> 20);
	autojson cJSON *record = line ? record_parse(line, length, &error) : NULL;
	if (!record) {
		log_warn("line %zu: %s", put->line_number, error);
		put->status = EX_DATAERR;
		return;
	}
	autofree char *name =
	    text_equal(put->queue, "outgoing") ? queue_outgoing(record) : xstrdup(put->queue);
	autofree char *queue = queue_path(name);
	if (record_is_progress(record)) {
		queue_put_progress(queue, record);
		return;
	}
	record_give_id(record);
	autofree char *path = spool_take_offer(queue, record);
	if (!path)
		die(EX_TEMPFAIL, "cannot commit line %zu: %s", put->line_number, strerror(errno));
	printf("%s\n", record_id(record));
	fflush(stdout);
}

static void put_line(void *context, const char *line, size_t length)
{
	struct put_state *put = context;
	put->line_number++;
	record_lines_add(&put->records, line, length);
}

static void end_input(void *context)
{
	struct put_state *put = context;
	record_lines_flush(&put->records);
	loop_exit(put->status);
}

int manage_put(const char *queue)
{
	if (!manage_is_queue(queue) && !text_equal(queue, "outgoing"))
		program_misuse("cannot put into %s", queue);
	struct put_state put = {.queue = queue, .records = {.take = put_record, .context = &put}};
	struct reader input = {.line = put_line, .ended = end_input, .context = &put};
	direct_announce();
	reader_start(&input, STDIN_FILENO);
	return loop_run();
}
