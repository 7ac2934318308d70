#include "store/settings/home.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/environment.h"

#define FORMAT "1"

static char *home;

void home_open(const char *topic)
{
	if (home)
		return;
	const char *given = getenv("CLAW_HOME");
	autofree char *wanted = path_expand(given && *given ? given : "~/.claw");
	autofree char *logs = format("%s/logs", wanted);
	if (!directory_make(logs) || !(home = realpath(wanted, NULL)))
		die(file_error_is_transient(errno) ? EX_TEMPFAIL : EX_CONFIG, "cannot use %s: %s", wanted,
		    strerror(errno));
	setenv("CLAW_HOME", home, 1); /* children run in other directories */

	autofree char *path = home_path("format");
	autofree char *found = file_text(path);
	if (!found && (errno != ENOENT || !file_replace(path, FORMAT "\n", FILE_SYNCED)))
		die(EX_TEMPFAIL, "cannot use %s: %s", path, strerror(errno));
	if (found && !text_equal(found, FORMAT))
		die(EX_CONFIG,
		    "%s holds format %s, and this claw knows only format " FORMAT "; upgrade claw", home,
		    found);
	replace(&logs, home_path("logs"));
	log_open(logs, topic);
	environment_restore();
}

const char *home_directory(void)
{
	return home;
}

char *home_path(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *inside = vformat(template, values);
	va_end(values);
	return format("%s/%s", home, inside);
}

char *home_or_shipped(const char *kind, const char *name)
{
	autofree char *own = home_path("%s/%s", kind, name);
	return file_exists(own) ? xstrdup(own) : program_path("libexec/claw/%s/%s", kind, name);
}
