#include "base/process/zone.h"

#include "base/text/text.h"

#include <dirent.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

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

char *zone_variable_error(void)
{
	const char *given = getenv("TZ"), *name = given ? given + (*given == ':') : "";
	autofree char *found = *name ? zone_find(name) : NULL;
	if (!*name || text_equal(name, found) || (*name == '/' && access(name, R_OK) == 0))
		return NULL;
	/* Or it is a rule, such as JST-9, whose offset counts to the west. */
	size_t letters = strcspn(name, "/+-" TEXT_DIGITS);
	if (letters < 3 && *name != '<')
		letters = strlen(name);
	if (!name[letters] || name[letters] == '/')
		return format("TZ=%s is not a time zone, so times would be in UTC; set TZ or the setting "
		              "timezone to one such as %s",
		              given, found ? found : "Europe/Paris");
	if (strtol(name + letters, NULL, 10) && letters == 3 &&
	    (strncasecmp(name, "UTC", 3) == 0 || strncasecmp(name, "GMT", 3) == 0))
		return format("TZ=%s means hours %s of UTC, the opposite of the usual way; set TZ or the "
		              "setting timezone to a zone such as Europe/Paris",
		              given, name[letters] == '-' ? "east" : "west");
	return NULL;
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
