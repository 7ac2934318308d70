#include "sender.h"
#include "store/stage/stage.h"

static const char usage[] = "usage: claw-send [--no-keep | -q [--once [--stay]]]\n"
                            "Deliver each record on stdin to its chat.\n\n"
                            "  -q, --queue  read queue/outgoing, not stdin\n"
                            "  --once       exit when nothing waits\n"
                            "  --stay       but not before stdin ends\n"
                            "  --no-keep    keep no copy on disk\n";

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){CONSUMER_OPTIONS, {0}});
	return sender_run();
}
