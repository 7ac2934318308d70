#include "inject.h"
#include "store/stage/stage.h"

static const char usage[] =
    "usage: claw-inject [-q | --no-keep] [--once | --stdin]\n"
    "Print each file that is dropped in the inject directory as a record.\n\n"
    "  -q, --queue  write to queue/incoming, not to stdout\n"
    "  --no-keep    keep no copy on disk\n"
    "  --once       take what is there, and exit\n"
    "  --stdin      take stdin instead; exit 1 if it is blank\n";

enum {
	ONCE = 0x200,
	STDIN,
};

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"once", no_argument, NULL, ONCE},
	                                        {"stdin", no_argument, NULL, STDIN},
	                                        {0}};
	program_start(argv, usage);
	int option = stage_option(argc, argv, options);
	if (option != -1 && stage_option(argc, argv, options) != -1)
		program_misuse("give only one of --once and --stdin");
	return option == STDIN ? inject_stdin() : inject_directory(option == ONCE);
}
