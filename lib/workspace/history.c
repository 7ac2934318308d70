/* history.txt, in which the agent can look up what was said in earlier sessions. */
#include "workspace/workspace.h"

#include "base/file/file.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "workspace/beneath.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>

#define HISTORY "history.txt"
#define HISTORY_BYTES (8 << 20)
#define ENTRY_UNITS 50000

/* Further lines are indented, so that no text can pass for another entry. */
static char *entry_for(const char *who, const char *text)
{
	char stamp[32];
	struct tm local;
	time_t now = time(NULL);
	strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M", localtime_r(&now, &local));
	autofree char *speaker = text_one_line(who ? who : "");
	autofree char *clipped = text_clip(text, ENTRY_UNITS);
	autofree char *plain = text_trim(text_for_terminal(clipped));
	struct buf entry = {0};
	buf_printf(&entry, "%s %s: ", stamp, speaker);
	for (const char *line = plain;; line++) {
		size_t length = strcspn(line, "\n");
		buf_add(&entry, line, length);
		line += length;
		buf_puts(&entry, *line ? "\n\t" : "\n");
		if (!*line)
			return secret_mask(buf_take(&entry));
	}
}

void workspace_add_history(const char *name, const char *who, const char *text)
{
	struct stat status;
	autofree char *entry = entry_for(who, text);
	int flags = O_WRONLY | O_APPEND | O_CREAT;
	autoclose int fd = workspace_make(name) ? workspace_open(name, HISTORY, flags) : -1;
	if (fd < 0 || !fd_write(fd, entry, strlen(entry)) || fstat(fd, &status)) {
		workspace_alert(name, "claw cannot add to " HISTORY ": %s", beneath_error(errno));
	} else if (status.st_size > HISTORY_BYTES) {
		autofree char *directory = workspace_directory(name);
		autofree char *current = format("%s/" HISTORY, directory);
		autofree char *older = format("%s/history.old.txt", directory);
		if (rename(current, older))
			workspace_alert(name, "claw cannot replace history.old.txt: %s", strerror(errno));
	}
}
