/* flock(1) for the scripts, as not every system has it. */
#include "base/file/lock.h"
#include "base/process/program.h"

#include <sys/file.h>
#include <unistd.h>

static const char usage[] = "usage: lock [--try] <FILE\n"
                            "The lock lasts as long as the caller keeps that descriptor open.\n";

int main(int argc, char **argv)
{
	static const struct option options[] = {{"try", no_argument, NULL, 't'}, {0}};
	program_start_helper(argv, usage);
	bool only_try = program_option(argc, argv, options) == 't';
	bool locked = only_try ? lock_try(STDIN_FILENO) : flock(STDIN_FILENO, LOCK_EX) == 0;
	return locked ? EX_OK : EX_TEMPFAIL;
}
