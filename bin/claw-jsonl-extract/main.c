#include "base/process/program.h"
#include "base/text/text.h"
#include "extract.h"

#include <fcntl.h>
#include <unistd.h>

static const char usage[] =
    "usage: claw-jsonl-extract [-a | -s | -u | -e] [FILE]\n"
    "Print the final text of each turn in the JSON lines of Claude Code, Codex or Pi.\n\n"
    "  -a, --all      all that the agent said, before its tool calls too\n"
    "  -s, --session  the session's id\n"
    "  -u, --usage    each turn's tokens and cost, as JSON\n"
    "  -e, --events   the events of claw-driver(7)\n";

int main(int argc, char **argv)
{
	static const struct option options[] = {{"all", no_argument, NULL, EXTRACT_ALL},
	                                        {"session", no_argument, NULL, EXTRACT_SESSION},
	                                        {"usage", no_argument, NULL, EXTRACT_USAGE},
	                                        {"events", no_argument, NULL, EXTRACT_EVENTS},
	                                        {0}};
	enum extract wanted = EXTRACT_FINAL;
	program_start(argv, usage);
	for (int option; (option = program_option(argc, argv, options)) != -1; wanted = option)
		if (wanted != EXTRACT_FINAL)
			program_misuse("choose one thing to print");
	if (argc - optind > 1)
		program_misuse("give one file, or none");
	const char *path = text_equal(argv[optind], "-") ? NULL : argv[optind];
	int fd = path ? open(path, O_RDONLY) : STDIN_FILENO;
	if (fd < 0)
		die(EX_NOINPUT, "cannot read %s: %s", path, strerror(errno));
	return extract_run(fd, wanted);
}
