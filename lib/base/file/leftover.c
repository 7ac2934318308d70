#include "base/file/leftover.h"

#include "base/text/text.h"

#include <fnmatch.h>

static const char *const patterns[] = {
    ".*",        "*~",     "#*#",          "~$*",         "4913", /* vim's write test */
    "*.sw?",     "*.tmp",  "*.temp",       "*.bak",       "*.orig",     "*.part",
    "*.partial", "*.save", "*.crdownload", "*___jb_*___", "*.rejected",
};

bool file_is_leftover(const char *name)
{
	autofree char *lower = text_lower(xstrdup(name));
	for (size_t i = 0; i < COUNT(patterns); i++)
		if (fnmatch(patterns[i], lower, 0) == 0)
			return true;
	return false;
}
