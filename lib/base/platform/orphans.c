/* This reads Linux's /proc. On other systems it finds nothing. */
#include "base/platform/orphans.h"

#include "base/text/text.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* An orphan's new parent is claw-sandbox or bubblewrap's init, at most this many levels down. */
#define DEPTH 3

/* The start of /proc/PID/NAME, with spaces for NULs; empty if it has gone. Caller frees. */
static char *read_words(pid_t pid, const char *name)
{
	autofree char *path = format("/proc/%d/%s", (int)pid, name);
	char words[PIPE_BUF];
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(words, 1, sizeof words, file) : 0;
	if (file)
		fclose(file);
	for (size_t i = 0; i < length; i++)
		if (!words[i])
			words[i] = ' ';
	return text_trim(text_from_bytes(words, length));
}

/* Whether orphans go to this process. Its first child is the one that it started itself. */
static bool adopts_orphans(pid_t pid, int depth)
{
	autofree char *name = read_words(pid, "comm");
	return depth > 0 && text_in(name, "claw-sandbox bwrap");
}

static void search(pid_t parent, int depth, struct strings *jobs, struct strings *daemons)
{
	autofree char *name = format("task/%d/children", (int)parent);
	autofree char *list = read_words(parent, name);
	autostrings struct strings children = {0};
	strings_split(&children, list, " ");
	for (size_t i = 0; i < children.count; i++) {
		pid_t child = (pid_t)strtol(children.items[i], NULL, 10), session = getsid(child);
		bool detached = session == child && i > 0 && adopts_orphans(parent, depth);
		if (detached || (session != child && session != getsid(parent))) {
			autofree char *command = read_words(child, "cmdline");
			if (*command) /* a zombie has none */
				strings_add(detached ? daemons : jobs, command);
		} else if (depth < DEPTH) {
			search(child, depth + 1, jobs, daemons);
		}
	}
}

void platform_list_orphans(pid_t ancestor, struct strings *jobs, struct strings *daemons)
{
	search(ancestor, 0, jobs, daemons);
}
