#include "store/stage/stage.h"
#include "ticker.h"

static const char usage[] =
    "usage: claw-tick [-q | --no-keep] [--watch | --heartbeat | --run TASK]\n"
    "Print a record for each task or heartbeat that is due, and exit.\n\n"
    "  -q, --queue  write to queue/incoming, not to stdout\n"
    "  --no-keep    keep no copy on disk\n"
    "  -w, --watch  stay, and sleep until the next one is due\n"
    "  --heartbeat  fire only the heartbeat, whatever its interval\n"
    "  --run TASK   fire only that task, whatever its time\n";

enum {
	HEARTBEAT = 0x200,
	RUN,
};

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"watch", no_argument, NULL, 'w'},
	                                        {"heartbeat", no_argument, NULL, HEARTBEAT},
	                                        {"run", required_argument, NULL, RUN},
	                                        {0}};
	program_start(argv, usage);
	struct tick tick = {0};
	int option = stage_option(argc, argv, options);
	tick.watch = option == 'w';
	tick.beat = option == HEARTBEAT;
	tick.forced = option == RUN ? optarg : NULL;
	if (option != -1 && stage_option(argc, argv, options) != -1)
		program_misuse("give only one of --watch, --heartbeat and --run");
	return ticker_run(tick);
}
