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
	struct strings suspects; /* one that a record names is emptied */
	bool blind;              /* a record could not be read, and may name any */
};

static void acquit(void *context, const struct place *place)
{
	struct search *search = context;
	for (size_t i = 0; i < place->names.count; i++) {
		autofree char *path = format("%s/%s", place->directory, place->names.items[i]);
		autobuf struct buf record = {0};
		if (!file_read(path, &record, STREAM_LINE_MAX) && errno != ENOENT)
			search->blind = true;
		const char *named = strstr(buf_text(&record), FILES);
		for (size_t j = 0; named && j < search->suspects.count; j++)
			if (strstr(named, search->suspects.items[j]))
				*search->suspects.items[j] = '\0';
	}
}

void orphans_sweep(void)
{
	autofree char *files = queue_path("files");
	autostrings struct strings names = {0};
	struct search search = {0};
	directory_list(files, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", files, names.items[i]);
		struct stat status;
		if (attachment_is_abandoned(path))
			tree_remove(path);
		else if (lstat(path, &status) == 0 && clock_now() - platform_modified(&status) / 1000 > DAY)
			strings_add(&search.suspects, names.items[i]);
	}
	/* A record that moves between queues can slip past one survey. */
	for (int pass = 0; pass < 2 && search.suspects.count; pass++)
		survey(acquit, &search);
	for (size_t i = 0; i < search.suspects.count && !search.blind; i++) {
		autofree char *path = format("%s/%s", files, search.suspects.items[i]);
		if (*search.suspects.items[i] && tree_remove(path))
			log_info("removed %s, which no record names", path);
	}
	strings_free(&search.suspects);
}

static void sweep(void *context)
{
	orphans_sweep();
}

void orphans_sweep_soon(void)
{
	static struct timer due;
	static long long next_at;
	if (clock_steady() < next_at)
		return;
	next_at = clock_steady() + DAY;
	timer_start(&due, 200, sweep, NULL);
}
