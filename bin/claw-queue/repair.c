/* list, retry and drop: inspecting and repairing the queues. */
#include "manage.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/queue/scan.h"
#include "store/record/attachment.h"

#include <stdio.h>
#include <unistd.h>

#define SHOWN_UNITS 60

struct search {
	const char *queue;
	void (*found)(struct search *search, const struct place *place, const char *path,
	              cJSON *record);
	const char *id;
	bool json;
	int status;
};

static void search_place(void *context, const struct place *place)
{
	struct search *search = context;
	autofree char *within = format("%s/", place->queue);
	autofree char *wanted = format("%s/", search->queue ? search->queue : "");
	if (search->queue && !text_starts(within, wanted))
		return;
	for (size_t i = 0; i < place->names.count; i++) {
		autofree char *path = format("%s/%s", place->directory, place->names.items[i]);
		autojson cJSON *record = file_json(path);
		if (!cJSON_IsObject(record)) {
			cJSON_Delete(record);
			record = cJSON_CreateObject();
		}
		attachments_relocate(record);
		if (!*record_id(record))
			json_set_string(record, "id", place->names.items[i]);
		if (search->id && !json_is(record, "id", search->id) &&
		    !text_equal(path_base(path), search->id))
			continue;
		search->found(search, place, path, record);
	}
}

static void show(struct search *search, const struct place *place, const char *path, cJSON *record)
{
	if (search->json) {
		autojson cJSON *entry = json_make("{queue: %s, state: %s, path: %s, record: %p}",
		                                  place->queue, place->state, path, json_copy(record));
		json_puts(entry);
		return;
	}
	const char *reason = json_string(record, "failure.reason");
	autofree char *start = text_clip(record_message(record), SHOWN_UNITS);
	autofree char *columns =
	    format("%-8s %s  %s  %s%s%s%s", place->state, place->queue, record_id(record), start,
	           reason ? " (" : "", reason ? reason : "", reason ? ")" : "");
	autofree char *line = text_one_line(columns);
	puts(line);
}

int manage_list(const char *queue, bool json)
{
	if (queue && !manage_is_queue(queue) &&
	    !text_in(queue, "outgoing spool deferred failed skipped"))
		program_misuse("there is no queue %s", queue);
	queue_scan(search_place, &(struct search){.queue = queue, .found = show, .json = json});
	return program_flush();
}

static void fail(struct search *search, int status, const char *why)
{
	log_warn("%s: %s", search->id, why);
	search->status = status;
}

static void retry(struct search *search, const struct place *place, const char *path, cJSON *record)
{
	if (!text_in(place->state, "failed skipped"))
		return;
	const char *origin = json_string(record, "failure.queue");
	bool is_reply =
	    origin ? text_starts(origin, "outgoing") : json_get(record, "inReplyTo") != NULL;
	autofree char *error = NULL;
	autojson cJSON *checked = queue_read(path, &error);
	if (!checked) {
		fail(search, EX_DATAERR, "is no record: mend its .raw file, and move that to a new/");
		return;
	}
	autofree char *name = is_reply ? queue_outgoing(checked) : xstrdup("incoming");
	autofree char *queue = queue_path(name);
	autofree char *new = format("%s/new", queue);
	bool doubtful = record_is_doubtful(checked);
	json_set(checked, "doubtful", NULL); /* a retry by the owner shows that it is wanted */
	autofree char *moved =
	    !doubtful || queue_write(queue, path, checked) ? queue_move(path, new) : NULL;
	if (!moved || !queue_sync(queue))
		fail(search, EX_TEMPFAIL, strerror(errno));
	else
		search->status = EX_OK;
}

static void drop(struct search *search, const struct place *place, const char *path, cJSON *record)
{
	if (text_equal(place->state, "held")) {
		fail(search, EX_TEMPFAIL, "its receiver is still putting it together");
		return;
	}
	autofree char *raw = format("%s/%s", place->directory, path_base(json_text(record, "raw")));
	if (text_equal(place->state, "failed") && text_ends(raw, ".raw"))
		unlink(raw);
	if (unlink(path) || !directory_sync(place->directory))
		fail(search, EX_TEMPFAIL, strerror(errno));
	else
		search->status = EX_OK;
}

static int for_each_id(char **ids, struct search how, const char *missing)
{
	int status = EX_OK;
	for (; *ids; ids++) {
		struct search search = how;
		search.id = *ids;
		search.status = EX_NOINPUT;
		queue_scan(search_place, &search);
		if (search.status == EX_NOINPUT)
			log_warn("%s: %s", *ids, missing);
		if (search.status)
			status = search.status;
	}
	return status;
}

int manage_retry(char **ids)
{
	return for_each_id(ids, (struct search){.found = retry}, "no such failed or skipped record");
}

int manage_drop(char **ids)
{
	return for_each_id(ids, (struct search){.found = drop}, "no such record");
}
