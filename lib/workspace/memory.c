/* What each session is told: SOUL.md and MEMORY.md. */
#include "workspace/workspace.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "workspace/project.h"

#include <fcntl.h>
#include <unistd.h>

#define MEMORY_FILE_BYTES 32768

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
