#include "home_files.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "workspace/beneath.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

void home_files_add_text(cJSON *files, const char *path, const char *text)
{
	json_set(files, path, json_make("{text: %s}", text));
}

void home_files_add_link(cJSON *files, const char *path, const char *target)
{
	json_each (file, files)
		if (path_within(path, file->string)) /* a link above it already leads there */
			return;
	json_set(files, path, json_make("{link: %s}", target));
}

/* What the agent has made in the place of one of ours is kept, under another name. */
static void move_aside(int directory, const char *name)
{
	autofree char *aside = format("%s.replaced-%lld", name, clock_now());
	renameat(directory, name, directory, aside);
}

static bool install(const char *home, const cJSON *file, bool was_ours)
{
	const char *name = path_base(file->string);
	const char *target = json_string(file, "link"), *text = json_string(file, "text");
	autofree char *parent = path_parent(file->string);
	if (!beneath_make_directory(home, parent))
		return false;
	autoclose int directory = beneath_open(home, parent, O_DIRECTORY);
	if (text) {
		autofree char *held = beneath_read(home, file->string);
		autofree char *trimmed = text_trim(xstrdup(text));
		if (text_equal(held, trimmed))
			return true;
		if (!held || !was_ours)
			move_aside(directory, name);
		return beneath_write(home, file->string, text);
	}
	char found[PATH_MAX] = "";
	if (readlinkat(directory, name, found, sizeof found - 1) < 0)
		move_aside(directory, name);
	else if (!text_equal(found, target))
		unlinkat(directory, name, 0);
	return symlinkat(target, directory, name) == 0 || errno == EEXIST;
}

/* An empty directory would pass for an installed version, so that goes too. */
static void uninstall(const char *home, const char *path)
{
	autofree char *parent = path_parent(path), *above = path_parent(parent);
	autoclose int directory = beneath_open(home, above, O_DIRECTORY);
	beneath_write(home, path, NULL);
	unlinkat(directory, path_base(parent), AT_REMOVEDIR);
}

void home_files_install(const struct sandbox *sandbox, const char *group, const cJSON *files)
{
	autofree char *list = home_path("state/workspaces/%s/setup/%s", sandbox->workspace, group);
	autojson cJSON *before = file_json(list), *now = cJSON_CreateArray();
	json_each (path, before)
		if (!json_member(files, path->valuestring))
			uninstall(sandbox->home, path->valuestring);
	json_each (file, files)
		cJSON_AddItemToArray(now, cJSON_CreateString(file->string));
	if (!cJSON_Compare(before, now, true) && !file_replace_json(list, now, FILE_UNSYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", list, strerror(errno));
	json_each (file, files)
		if (!install(sandbox->home, file, json_has(before, file->string)))
			log_warn("cannot write %s/%s: %s", sandbox->home, file->string, strerror(errno));
}
