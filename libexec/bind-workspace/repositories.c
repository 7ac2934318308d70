#include "repositories.h"

#include "base/file/directory.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#define DEPTH_MAX 3 /* as in HOST/OWNER/NAME */
#define VISITS_MAX 20000

/* Adds "TIME PATH" for each. It goes level by level, so that the limit costs only deep ones. */
static void search(const char *top, struct strings *found)
{
	autostrings struct strings level = {0};
	size_t visits = 0;
	strings_add(&level, top);
	for (int depth = 0; depth <= DEPTH_MAX; depth++) {
		struct strings next = {0};
		for (size_t i = 0; i < level.count && visits++ < VISITS_MAX; i++) {
			autofree char *dot_git = format("%s/.git", level.items[i]);
			autostrings struct strings names = {0};
			struct stat status;
			if (depth && stat(dot_git, &status) == 0)
				strings_take(found,
				             format("%020lld %s", platform_modified(&status), level.items[i]));
			else if (depth < DEPTH_MAX && !text_ends(level.items[i], "/node_modules"))
				directory_list(level.items[i], &names);
			for (size_t n = 0; n < names.count; n++)
				strings_take(&next, format("%s/%s", level.items[i], names.items[n]));
		}
		strings_free(&level);
		level = next;
	}
}

/* The last `steps` of a path, as a workspace's name. Caller frees. */
static char *name_from(const char *path, int steps)
{
	const char *start = path + strlen(path);
	while (start > path && (*--start != '/' || --steps))
		;
	struct buf name = {0};
	for (const char *at = start; *at; at++)
		if (text_is_alnum(*at) || (name.length && strchr("._", *at)))
			buf_add(&name, at, 1);
		else if (name.length && !text_ends(name.data, "-"))
			buf_puts(&name, "-");
	if (!name.length)
		buf_puts(&name, "project");
	return text_lower(buf_take(&name));
}

/* It is free, or it is already this repository's. */
static bool may_have_name(const char *path, const char *name)
{
	autofree char *refusal = workspace_refuse_name(name), *real = realpath(path, NULL);
	if (refusal)
		return false;
	autoproject struct project project = project_of(name);
	return !workspace_exists(name) || (real && text_equal(project.desk, real));
}

cJSON *repositories_find(void)
{
	autostrings struct strings found = {0};
	autostrings struct strings paths = {0};
	autostrings struct strings names = {0};
	autostrings struct strings ambiguous = {0};
	if (setting_text("projects_dir"))
		search(setting_text("projects_dir"), &found);
	strings_sort(&found);
	for (size_t i = found.count; i-- > 0;) {
		strings_add(&paths, strchr(found.items[i], ' ') + 1);
		for (int steps = 1; steps <= DEPTH_MAX; steps++)
			strings_take(&names, name_from(paths.items[paths.count - 1], steps));
	}
	strings_sort(&names);
	for (size_t i = 1; i < names.count; i++)
		if (text_equal(names.items[i - 1], names.items[i]))
			strings_add(&ambiguous, names.items[i]);

	cJSON *repositories = cJSON_CreateObject();
	for (size_t i = 0; i < paths.count; i++) {
		for (int steps = 1; steps <= DEPTH_MAX; steps++) {
			autofree char *name = name_from(paths.items[i], steps);
			if (!strings_sorted_have(&ambiguous, name) && may_have_name(paths.items[i], name)) {
				cJSON_AddStringToObject(repositories, name, paths.items[i]);
				break;
			}
		}
	}
	return repositories;
}
