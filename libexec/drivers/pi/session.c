#include "session.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "driver/driver.h"
#include "driver/session_files.h"
#include "workspace/beneath.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <fcntl.h>

#define SESSIONS ".pi/agent/sessions"

static void rewrite_header(struct buf *content, const char *id)
{
	size_t length = strcspn(buf_text(content), "\n");
	autojson cJSON *header = json_parse(buf_text(content), length, NULL);
	autofree char *directory = project_start_directory(driver_workspace());
	json_set_string(header, "id", id);
	json_set_string(header, "cwd", directory);
	autofree char *line = json_print(header);
	struct buf moved = {0};
	buf_puts(&moved, line ? line : "");
	buf_add(&moved, buf_text(content) + length, content->length - length);
	buf_free(content);
	*content = moved;
}

char *pi_session_import(struct buf *content)
{
	autofree char *digest = text_digest("%s", buf_text(content));
	char *id = format("imported-%s", digest);
	rewrite_header(content, id);
	return id;
}

static char *current_folder(void)
{
	autofree char *directory = project_start_directory(driver_workspace());
	for (char *at = directory; (at = strpbrk(at, "/:\\"));)
		*at = '-';
	return format("-%s--", directory);
}

/* The session's path below `home`, if that folder has it. Caller frees. */
static char *find_in(const char *home, const char *folder, const char *id)
{
	autofree char *path = format("%s/" SESSIONS "/%s", home, folder);
	autofree char *ending = format("Z_%s.jsonl", id);
	autostrings struct strings names = {0};
	directory_list(path, &names);
	for (size_t i = 0; i < names.count; i++)
		if (text_ends(names.items[i], ending))
			return format(SESSIONS "/%s/%s", folder, names.items[i]);
	return NULL;
}

static bool move(const char *home, const char *from, const char *folder, const char *id)
{
	autofree char *to = format(SESSIONS "/%s/%s", folder, path_base(from));
	autoclose int original = beneath_open(home, from, O_RDONLY);
	autobuf struct buf content = {0};
	if (original < 0 || !fd_read(original, &content, SESSION_MAX))
		return false;
	rewrite_header(&content, id);
	autoclose int copy =
	    beneath_write(home, to, content.data) ? beneath_open(home, to, O_RDONLY) : -1;
	return copy >= 0 && platform_sync(copy) && beneath_write(home, from, NULL);
}

void pi_session_relocate(const char *id)
{
	autofree char *home = workspace_state(driver_workspace(), "home"), *folder = current_folder();
	autofree char *found = find_in(home, folder, id), *sessions = format("%s/" SESSIONS, home);
	if (found)
		return;
	autostrings struct strings others = {0};
	directory_list(sessions, &others);
	for (size_t i = 0; i < others.count && !found; i++)
		found = find_in(home, others.items[i], id);
	if (found && !move(home, found, folder, id))
		log_warn("cannot move the session %s: %s", found, beneath_error(errno));
}
