#include "store/queue/seen.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/record/record.h"
#include "store/settings/home.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static char *marker_path(const char *stage, const char *id)
{
	autofree char *name = text_file_name(id);
	return home_path("queue/seen/%s.%s", stage, name);
}

enum seen seen_mark(const char *stage, const char *id, const char *path)
{
	autofree char *marker = marker_path(stage, id);
	if (link(path, marker) == 0 ||
	    (errno == ENOENT && directory_make_parent(marker) && link(path, marker) == 0))
		return SEEN_FIRST;
	struct stat ours, marked;
	if (errno != EEXIST || lstat(path, &ours) || lstat(marker, &marked))
		return SEEN_ERROR;
	return ours.st_ino == marked.st_ino ? SEEN_FIRST : SEEN_BEFORE;
}

void seen_note(const char *stage, const char *id)
{
	autofree char *marker = marker_path(stage, id);
	file_create(marker, "", 0, FILE_UNSYNCED);
}

bool seen_has(const char *stage, const char *id)
{
	autofree char *marker = marker_path(stage, id);
	return file_exists(marker);
}

bool seen_forget(const char *stage, const char *id)
{
	autofree char *marker = marker_path(stage, id);
	return (unlink(marker) == 0 || errno == ENOENT) && seen_sync();
}

void seen_require_links(void)
{
	autofree char *unique = record_new_id();
	autofree char *file = marker_path("probe", unique), *marker = marker_path("link", unique);
	bool refused = file_create(file, "", 0, FILE_UNSYNCED) && link(file, marker) &&
	               !file_error_is_transient(errno);
	file_discard(file);
	file_discard(marker);
	if (refused)
		die(EX_CONFIG, "CLAW_HOME needs a file system with hard links, and %s has none: %s",
		    home_directory(), strerror(errno));
}

bool seen_sync(void)
{
	autofree char *directory = home_path("queue/seen");
	return directory_sync(directory) || errno == ENOENT;
}
