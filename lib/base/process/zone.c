#include "base/process/zone.h"

#include "base/text/text.h"

#include <dirent.h>
#include <stdio.h>
#include <time.h>

static char *find_ignoring_case(const char *directory, const char *name)
{
	char *found = NULL;
	DIR *listing = opendir(directory);
	for (const struct dirent *entry; listing && !found && (entry = readdir(listing));)
		if (*name != '.' && strcasecmp(entry->d_name, name) == 0)
			found = format("%s/%s", directory, entry->d_name);
	if (listing)
		closedir(listing);
	return found;
}

char *zone_find(const char *name)
{
	if (strcasecmp(name, "UTC") == 0) /* known to libc even with no database */
		return xstrdup("UTC");
	const char *database = getenv("TZDIR");
	if (!database)
		database = "/usr/share/zoneinfo";
	autofree char *path = xstrdup(database);
	autostrings struct strings steps = {0};
	strings_split(&steps, name, "/");
	for (size_t i = 0; path && i < steps.count; i++)
		replace(&path, find_ignoring_case(path, steps.items[i]));

	char magic[5] = "";
	FILE *file = path ? fopen(path, "r") : NULL;
	if (!file)
		return NULL;
	bool is_zone = fgets(magic, sizeof magic, file) && text_equal(magic, "TZif");
	fclose(file);
	return is_zone ? xstrdup(path + strlen(database) + 1) : NULL;
}

void zone_use(const char *zone)
{
	static bool remembered;
	static char *original;
	if (!remembered)
		original = xstrdup(getenv("TZ"));
	remembered = true;
	if (!zone)
		zone = original;
	if (zone)
		setenv("TZ", zone, 1);
	else
		unsetenv("TZ");
	tzset();
}
