#include "host_paths.h"

#include "driver/provider.h"

#include <dirent.h>
#include <sys/stat.h>

bool path_within_any(const char *path, const struct strings *directories)
{
	for (size_t i = 0; i < directories->count; i++)
		if (path_within(path, directories->items[i]))
			return true;
	return false;
}

int path_type(const char *path)
{
	struct stat status;
	return lstat(path, &status) ? DT_UNKNOWN : (int)IFTODT(status.st_mode);
}

const char *owner_home(void)
{
	static char *home;
	autofree char *given = home ? NULL : path_expand("~");
	if (!home && !(home = realpath(given, NULL)))
		home = xstrdup("/nonexistent");
	return home;
}

char *owner_config_path(const char *name)
{
	const char *moved = owner_variable("XDG_CONFIG_HOME");
	return moved && *moved ? format("%s/%s", moved, name)
	                       : format("%s/.config/%s", owner_home(), name);
}
