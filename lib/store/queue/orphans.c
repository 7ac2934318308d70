#include "store/queue/orphans.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/stream.h"
#include "store/queue/queue.h"
#include "store/queue/scan.h"
#include "store/record/attachment.h"

#define FILES "/queue/files/"

struct search {
	struct strings candidates; /* a name becomes "" once a record is found to use it */
	bool incomplete;           /* a record could not be read, so remove nothing */
};

static void mark_referenced(void *context, const struct place *place)
{
	struct search *search = context;
	for (size_t i = 0; i < place->names.count; i++) {
		autofree char *path = format("%s/%s", place->directory, place->names.items[i]);
		autobuf struct buf record = {0};
		if (!file_read(path, &record, STREAM_LINE_MAX) && errno != ENOENT)
			search->incomplete = true;
		const char *named = strstr(buf_text(&record), FILES);
		for (size_t j = 0; named && j < search->candidates.count; j++)
			if (strstr(named, search->candidates.items[j]))
				*search->candidates.items[j] = '\0';
	}
}

void orphans_sweep(void *context)
{
	autofree char *files = queue_path("files");
	autostrings struct strings names = {0};
	struct search search = {0};
	directory_list(files, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", files, names.items[i]);
		struct stat status;
		attachment_remove_if_abandoned(path);
		if (lstat(path, &status) == 0 && clock_now() - platform_modified(&status) / 1000 > DAY)
			strings_add(&search.candidates, names.items[i]);
	}
	/* A record that moves between queues can slip past one scan. */
	for (int pass = 0; pass < 2 && search.candidates.count; pass++)
		queue_scan(mark_referenced, &search);
	for (size_t i = 0; i < search.candidates.count && !search.incomplete; i++) {
		autofree char *path = format("%s/%s", files, search.candidates.items[i]);
		if (*search.candidates.items[i] && tree_remove(path))
			log_info("removed %s, which no record names", path);
	}
	strings_free(&search.candidates);
}

void orphans_sweep_soon(void)
{
	static struct timer due;
	static long long next_at;
	if (clock_steady() < next_at)
		return;
	next_at = clock_steady() + DAY;
	timer_start(&due, 200, orphans_sweep, NULL);
}
