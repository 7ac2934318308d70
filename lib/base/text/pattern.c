#include "base/text/pattern.h"

#include "base/text/buf.h"

#include <fnmatch.h>

bool text_matches(const char *text, const char *patterns)
{
	autostrings struct strings list = {0};
	strings_split(&list, patterns ? patterns : "", " ");
	for (size_t i = 0; i < list.count; i++)
		if (fnmatch(list.items[i], text, FNM_PATHNAME) == 0)
			return true;
	return false;
}
