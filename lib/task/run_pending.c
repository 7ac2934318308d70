#include "task/run_pending.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/queue/scan.h"
#include "task/daily_cap.h"

static struct strings pending; /* the fingerprints of the tasks that have a run on disk */
static bool scanned;

static void add_pending(void *context, const struct place *place)
{
	if (!text_in(place->state, "waiting running offered deferred") ||
	    text_starts(place->queue, "outgoing/"))
		return;
	for (size_t i = 0; i < place->names.count; i++) {
		if (text_starts(place->names.items[i], DEFERRED_INJECT))
			continue;
		autofree char *path = format("%s/%s", place->directory, place->names.items[i]);
		autojson cJSON *record = file_json(path);
		if (json_is(record, "kind", "prompt") && json_string(record, "taskMark"))
			strings_add(&pending, json_string(record, "taskMark"));
	}
}

bool run_is_pending(const struct task *task)
{
	if (!scanned)
		queue_scan(add_pending, NULL);
	scanned = true;
	autofree char *fingerprint = task_fingerprint(task);
	return strings_have(&pending, fingerprint);
}

void run_pending_reset(void)
{
	strings_free(&pending);
	scanned = false;
}
