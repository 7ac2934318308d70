#include "runner.h"
#include "store/stage/stage.h"

static const char usage[] =
    "usage: claw-run-agent [--no-keep | -q [--once [--stay]]]\n"
    "Give each record, or each line of plain text, to the agent, and print its reply.\n\n"
    "  -q, --queue  read queue/incoming and write queue/outgoing, not stdin and stdout\n"
    "  --once       exit when nothing waits\n"
    "  --stay       but not before stdin ends\n"
    "  --no-keep    keep no copy on disk\n";

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){CONSUMER_OPTIONS, {0}});
	return runner_run();
}
