/* This reads Linux's /proc. On other systems it finds nothing. */
#include "platform/orphans.h"

#include "file/file.h"
#include "text/text.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* How far below claw-sandbox orphans are adopted: at most by bubblewrap's init. */
#define DEPTH 3

static void add_command_line(pid_t pid, struct strings *commands)
{
	autofree char *path = format("/proc/%d/cmdline", (int)pid);
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	char words[PIPE_BUF];
	ssize_t length = read(fd, words, sizeof words);
	for (ssize_t i = 0; i < length; i++)
		if (!words[i])
			words[i] = ' ';
	if (length > 0) /* a zombie has none */
		strings_take(commands, text_trim(text_from_bytes(words, (size_t)length)));
}

static void search(pid_t parent, int depth, struct strings *commands)
{
	autofree char *path = format("/proc/%d/task/%d/children", (int)parent, (int)parent);
	autofree char *list = file_text(path);
	autostrings struct strings children = {0};
	strings_split(&children, list ? list : "", " ");
	for (size_t i = 0; i < children.count; i++) {
		pid_t child = (pid_t)strtol(children.items[i], NULL, 10), session = getsid(child);
		if (session != child && session != getsid(parent))
			add_command_line(child, commands);
		else if (depth < DEPTH)
			search(child, depth + 1, commands);
	}
}

void platform_list_orphans(pid_t ancestor, struct strings *commands)
{
	search(ancestor, 0, commands);
}
