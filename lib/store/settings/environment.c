#include "store/settings/environment.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#define DIRECTORY "state/environment"

static struct strings restored;

void environment_list(struct strings *names)
{
	autofree char *directory = home_path(DIRECTORY);
	directory_list(directory, names);
}

char *environment_kept(const char *name)
{
	autofree char *path = home_path(DIRECTORY "/%s", name);
	return file_text(path);
}

static void extend_path(const char *kept)
{
	autostrings struct strings present = {0};
	autostrings struct strings earlier = {0};
	autobuf struct buf path = {0};
	buf_puts(&path, getenv("PATH"));
	strings_split(&present, buf_text(&path), ":");
	strings_split(&earlier, kept, ":");
	for (size_t i = 0; i < earlier.count; i++) {
		const char *directory = earlier.items[i];
		if (*directory == '/' && !strings_have(&present, directory) && path_is_directory(directory))
			buf_printf(&path, ":%s", directory);
	}
	setenv("PATH", buf_text(&path), 1);
}

/* https_proxy and HTTPS_PROXY mean the same, so a kept one must not hide a new one. */
static bool is_set_in_any_case(const char *name)
{
	autofree char *other = xstrdup(name);
	for (char *c = other; *c; c++)
		*c = (char)(isupper((unsigned char)*c) ? tolower(*c) : toupper((unsigned char)*c));
	const char *given = environment_was_restored(other) ? NULL : getenv(other);
	return getenv(name) || (given && *given);
}

void environment_restore(void)
{
	autostrings struct strings names = {0};
	environment_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		autofree char *value = environment_kept(name);
		if (value && text_equal(name, "PATH") && getenv(name))
			extend_path(value);
		else if (value && !is_set_in_any_case(name) && setenv(name, value, 1) == 0)
			strings_add(&restored, name);
	}
}

bool environment_was_restored(const char *name)
{
	return strings_have(&restored, name);
}

bool environment_keep(const char *name, const char *value)
{
	autofree char *path = home_path(DIRECTORY "/%s", name);
	if (value)
		return file_replace(path, value, FILE_SYNCED);
	return unlink(path) ? errno == ENOENT : directory_sync_parent(path);
}
