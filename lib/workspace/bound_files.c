#include "workspace/bound_files.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "workspace/workspace.h"

#define MEMBER_MARK '.'

/* Device and inode, and perhaps the ctime after them. Caller frees. */
static char *identity_of(const char *path, bool with_ctime)
{
	struct stat status = {0};
	lstat(path, &status);
	char *identity =
	    format("%llx %llx ", (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
	if (with_ctime && !S_ISDIR(status.st_mode))
		replace(&identity, format("%s%llx", identity, platform_changed(&status)));
	return identity;
}

/* MEMBER_MARK, a digest of the value, a space and the name. Caller frees. */
static char *identity_of_member(const cJSON *member)
{
	autofree char *value = json_print(member), *digest = text_digest("%s", value);
	return format("%c%s %s", MEMBER_MARK, digest, member->string);
}

/* The list is a path and its identity, over and over, each ended by a NUL. */
static void add(struct buf *list, const char *path, const char *identity)
{
	buf_add(list, path, strlen(path) + 1);
	buf_add(list, identity, strlen(identity) + 1);
}

void bound_files_add(struct buf *list, const char *path, bool with_ctime)
{
	autofree char *identity = identity_of(path, with_ctime);
	add(list, path, identity);
}

void bound_files_add_member(struct buf *list, const char *path, const cJSON *member)
{
	autofree char *identity = identity_of_member(member);
	add(list, path, identity);
}

static bool has_identity(const char *path, const char *identity)
{
	if (*identity != MEMBER_MARK) {
		autofree char *now = identity_of(path, true);
		return text_starts(now, identity);
	}
	autojson cJSON *content = file_json(path);
	const char *space = strchr(identity, ' ');
	const cJSON *member = space ? json_member(content, space + 1) : NULL;
	autofree char *now = member ? identity_of_member(member) : NULL;
	return text_equal(now, identity);
}

/* Caller frees. */
static char *list_path(const char *workspace, const char *driver_id)
{
	autofree char *name = format("bound/%s", driver_id ? driver_id : "");
	return workspace_state(workspace, name);
}

void bound_files_save(const char *workspace, const struct buf *list)
{
	const char *driver_id = getenv(DRIVER_ID_VARIABLE);
	if (!driver_id || !text_is_name(driver_id))
		return;
	autofree char *path = list_path(workspace, driver_id);
	if (!file_create(path, list->data, list->length, FILE_UNSYNCED) && errno != EEXIST)
		log_warn("cannot write %s: %s", path, strerror(errno));
}

void bound_files_forget(const char *workspace, const char *driver_id)
{
	autofree char *path = list_path(workspace, driver_id);
	tree_remove(path);
}

bool bound_files_changed(const char *workspace, const char *driver_id)
{
	autofree char *path = list_path(workspace, driver_id);
	autobuf struct buf list = {0};
	file_read(path, &list, SIZE_MAX);
	bool stale = false;
	for (size_t at = 0; at < list.length && !stale; at += strlen(list.data + at) + 1) {
		const char *file = list.data + at;
		at += strlen(file) + 1;
		if (at >= list.length)
			return true;
		stale = !has_identity(file, list.data + at);
	}
	return stale;
}
