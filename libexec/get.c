/* /get: a file of the agent's, as a reply for a chat, or on stdout for a terminal. */
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "workspace/agent_file.h"
#include "workspace/beneath.h"
#include "workspace/conversation.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define FILE_BYTES ((size_t)AGENT_FILE_MIB << 20)

static const char usage[] = "usage: get [--reply] PATH\n"
                            "  --reply  print a reply that has the file attached\n";

static bool print_reply(int fd, const char *path)
{
	cJSON *file = attachment_from_fd(fd, path, FILE_BYTES);
	if (!file)
		return false;
	autojson cJSON *reply = json_make("{message: %s, files: [%p]}", "", file);
	return json_puts(reply);
}

/* The agent wrote the file, so it must not control the terminal. */
static bool show(int fd)
{
	autobuf struct buf bytes = {0};
	if (!fd_read(fd, &bytes, FILE_BYTES))
		return false;
	autofree char *text = text_from_bytes(buf_text(&bytes), bytes.length);
	autofree char *safe = text_for_terminal(text);
	return fputs(safe, stdout) >= 0;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"reply", no_argument, NULL, 'r'}, {0}};
	program_start_helper(argv, usage);
	bool as_reply = false;
	while (program_option(argc, argv, options) == 'r')
		as_reply = true;
	if (argc - optind != 1)
		program_misuse("give one path");
	settings_open(NULL);
	const char *path = argv[optind];
	/* A project's path is kept without links, and the home's may have one. */
	autofree char *given_home = path_expand("~"), *home = realpath(given_home, NULL);
	autofree char *expanded =
	    home && text_starts(path, "~/") ? format("%s%s", home, path + 1) : xstrdup(path);
	autoclose int fd = agent_file_open(conversation_workspace(), NULL, expanded);
	bool sent = fd >= 0 && (as_reply                ? print_reply(fd, path)
	                        : isatty(STDOUT_FILENO) ? show(fd)
	                                                : fd_copy(fd, STDOUT_FILENO, LLONG_MAX));
	if (!sent && errno == EFBIG)
		die(EX_DATAERR, "cannot get %s: it is past the limit of %d MiB", path, AGENT_FILE_MIB);
	if (!sent)
		die(EX_NOINPUT, "cannot get %s: %s", path, beneath_error(errno));
	return program_flush();
}
