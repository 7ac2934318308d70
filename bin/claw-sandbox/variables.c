#include "variables.h"

#include "base/process/program.h"
#include "base/text/text.h"

#include <string.h>

extern char **environ;

static char **find(const struct strings *variables, const char *name)
{
	size_t length = strlen(name);
	for (size_t i = 0; i < variables->count; i++)
		if (strncmp(variables->items[i], name, length) == 0 && variables->items[i][length] == '=')
			return variables->items + i;
	return NULL;
}

const char *variables_get(const struct strings *variables, const char *name)
{
	char **entry = find(variables, name);
	return entry ? *entry + strlen(name) + 1 : NULL;
}

void variables_set(struct strings *variables, const char *name, const char *value)
{
	char **old = find(variables, name);
	if (old && value) {
		replace(old, format("%s=%s", name, value));
	} else if (value) {
		strings_take(variables, format("%s=%s", name, value));
	} else if (old) {
		replace(old, variables->items[--variables->count]);
		variables->items[variables->count] = NULL;
	}
}

void variables_set_path(struct strings *variables, const char *path)
{
	autofree char *inside = program_path("share/claw/inside");
	autofree char *whole = format("%s:%s", inside, path);
	variables_set(variables, "PATH", whole);
	variables_set(variables, "CLAW_PATH", whole);
}

static bool matches(const char *name, const char *pattern)
{
	return text_ends(pattern, "_") ? text_starts(name, pattern) : text_equal(name, pattern);
}

void variables_inherit(struct strings *variables, const char *patterns)
{
	autostrings struct strings list = {0};
	strings_split(&list, patterns, " ");
	for (char **entry = environ; *entry; entry++) {
		autofree char *name = xstrndup(*entry, strcspn(*entry, "="));
		for (size_t i = 0; i < list.count; i++)
			if (matches(name, list.items[i]))
				variables_set(variables, name, getenv(name));
	}
}
