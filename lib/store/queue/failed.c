#include "store/queue/failed.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "store/queue/freeze.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"

static char *new_stem(void)
{
	autofree char *unique = record_new_id();
	return home_path("queue/failed/%s", unique);
}

static bool write_failure(const char *stem, const cJSON *record, const char *queue,
                          const char *reason)
{
	autojson cJSON *note = json_copy(record);
	json_set(note, "doubtful", NULL); /* a retry by the owner shows that it is wanted */
	json_set(note, "failure",
	         json_make("{reason: %s, queue: %s, at: %lld}", reason, queue, clock_now()));
	autofree char *json = secret_mask(json_print(note));
	autofree char *line = format("%s\n", json);
	autofree char *path = format("%s.json", stem);
	return file_replace(path, line, FILE_SYNCED);
}

bool failed_keep(const cJSON *record, const char *queue, const char *reason)
{
	autofree char *stem = new_stem();
	return write_failure(stem, record, queue, reason);
}

bool failed_keep_file(const char *path, const char *queue, const char *reason)
{
	autofree char *stem = new_stem();
	autofree char *raw = format("%s.raw", stem);
	autojson cJSON *note = json_make("{raw: %s, was: %s}", path_base(raw), path_base(path));
	autofree char *written = format("%s.json", stem);
	/* The note comes first, so that on a full disk the file stays in its queue for another try. */
	return write_failure(stem, note, queue, reason) &&
	       (rename_record(path, raw) || file_discard(written));
}

bool failed_keep_line(const char *line, size_t length, const char *queue, const char *reason)
{
	autofree char *stem = new_stem();
	autofree char *raw = format("%s.raw", stem);
	autojson cJSON *note = json_make("{raw: %s}", path_base(raw));
	autobuf struct buf content = {0};
	buf_add(&content, line, length);
	return file_create(raw, secret_mask(content.data), length, FILE_SYNCED) &&
	       write_failure(stem, note, queue, reason);
}

void failed_find(failure_test *wanted, const void *context, size_t most, struct strings *paths)
{
	autofree char *directory = queue_path("failed");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = names.count; i-- > 0 && paths->count < most;) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autojson cJSON *kept = text_ends(path, ".json") ? file_json(path) : NULL;
		if (kept && wanted(kept, context))
			strings_add(paths, path);
	}
}

char *failed_newest(failure_test *wanted, const void *context)
{
	autostrings struct strings paths = {0};
	failed_find(wanted, context, 1, &paths);
	return paths.count ? xstrdup(paths.items[0]) : NULL;
}
