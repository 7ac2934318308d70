#include "store/queue/capacity.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "store/queue/scan.h"
#include "store/settings/home.h"

#include <sys/statvfs.h>

#define RESERVE (2ULL << 30)

struct tally {
	const char *channel;
	size_t records;
};

static void count(void *context, const struct place *place)
{
	struct tally *tally = context;
	if (!text_starts(place->queue, "outgoing/") ||
	    text_equal(path_base(place->queue), tally->channel))
		tally->records += place->names.count;
}

size_t capacity_backlog(const char *channel)
{
	struct tally tally = {.channel = channel};
	queue_scan_active(count, &tally);
	return tally.records;
}

bool capacity_on_disk(void)
{
	struct statvfs disk;
	return statvfs(home_directory(), &disk) || disk.f_bavail >= disk.f_blocks / 10 ||
	       (unsigned long long)disk.f_bavail * disk.f_frsize >= RESERVE;
}
