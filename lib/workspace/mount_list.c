#include "workspace/mount_list.h"

#include "base/file/file.h"
#include "workspace/workspace.h"

static bool is_writable_in(const char *workspace, const char *path)
{
	autofree char *file = workspace_state(workspace, MOUNTS_FILE);
	autojson cJSON *mounts = file_json(file);
	json_each (mount, mounts)
		if (json_true(mount, "writable") && path_within(path, json_text(mount, "path")))
			return true;
	return false;
}

void mount_list_writers(const char *path, struct strings *workspaces)
{
	autostrings struct strings names = {0};
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++)
		if (is_writable_in(names.items[i], path))
			strings_add(workspaces, names.items[i]);
}
