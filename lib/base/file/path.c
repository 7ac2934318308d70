#include "base/file/path.h"

#include "base/text/text.h"

#include <pwd.h>
#include <unistd.h>

bool path_within(const char *path, const char *directory)
{
	size_t length = text_equal(directory, "/") ? 0 : strlen(directory);
	return strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
	size_t length = (size_t)(path_base(path) - path);
	return length ? xstrndup(path, length > 1 ? length - 1 : 1) : xstrdup(".");
}

char *path_expand(const char *path)
{
	if (!text_equal(path, "~") && !text_starts(path, "~/"))
		return xstrdup(path);
	const char *home = getenv("HOME");
	const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
	return format("%s%s", user ? user->pw_dir : home ? home : "", path + 1);
}

char *path_relative_to(const char *file, const char *path)
{
	autofree char *directory = path_parent(file);
	return *path == '/' || text_starts(path, "~/") ? path_expand(path)
	                                               : format("%s/%s", directory, path);
}
