/* The files that outlast a session: SOUL.md, MEMORY.md and history.txt. */
#include "workspace/workspace.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "workspace/beneath.h"
#include "workspace/project.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MEMORY_FILE_BYTES 32768
#define HISTORY "history.txt"
#define HISTORY_BYTES (8 << 20)
#define ENTRY_UNITS 50000

char *workspace_text(const char *name, const char *file, size_t limit, struct stat *status)
{
	autofree char *bytes = xmalloc(limit);
	autoclose int fd = workspace_open_or_alert(name, file, O_RDONLY);
	ssize_t got = fd < 0 || fstat(fd, status) ? -1 : read(fd, bytes, limit);
	size_t length = got < 0 ? 0 : (size_t)got, valid = utf8_valid_length(bytes, length);
	if (length == limit && length - valid < 4) /* the limit may have cut a character */
		length = valid;
	if (valid < length)
		workspace_alert(name, "%s is " NOT_UTF8, file);
	/* Nothing of UTF-16 would be readable. In other encodings, most words are. */
	if (memchr(bytes, '\0', length))
		return xstrdup("");
	return text_trim(text_unix_lines(text_from_bytes(bytes, length)));
}

static void add_file(struct buf *memory, const char *name, const char *file, const char *purpose)
{
	struct stat status = {0};
	autofree char *text = workspace_text(name, file, MEMORY_FILE_BYTES, &status);
	if (!*text)
		return;
	autofree char *heading = format("%s (%s):", file, purpose);
	buf_paragraph(memory, heading);
	buf_paragraph(memory, text);
	if (status.st_size > MEMORY_FILE_BYTES)
		buf_paragraph(memory, "[Cut at 32 KiB. Read the rest, and move details to notes/.]");
}

/* An agent that starts in a project does not find its workspace's AGENTS.md by itself. */
static void add_project(struct buf *memory, const char *name)
{
	autoproject struct project project = project_of(name);
	if (!project.desk)
		return;
	autofree char *own = workspace_directory(name);
	buf_printf(memory, "You work on the project in %s. %s ", project.shown,
	           project.in_place
	               ? "It is the owner's own directory."
	               : "It is a checkout of your own: the owner reviews your work with /diff, and "
	                 "takes it with /apply or /push, so you need not push.");
	buf_printf(memory,
	           "Your workspace is %s ($CLAW_FILES). The files that are named below, such as "
	           "MEMORY.md, are there, and never go in the project.",
	           own);
	add_file(memory, name, "AGENTS.md", "how to work with claw");
}

char *workspace_memory(const char *name)
{
	autobuf struct buf memory = {0};
	add_project(&memory, name);
	add_file(&memory, name, "SOUL.md", "your voice");
	add_file(&memory, name, "MEMORY.md", "what you have chosen to remember");
	return xstrdup(buf_text(&memory));
}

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
