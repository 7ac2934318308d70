#include "channel/intake.h"
#include "process/loop.h"
#include "stage/stage.h"
#include "telegram/api.h"
#include "telegram/poll.h"
#include "telegram/update.h"

static const char usage[] = "usage: claw-tg-recv [-q | --no-keep]\n"
                            "Print each Telegram message from an allowed sender as a record.\n\n"
                            "  -q, --queue  write to queue/incoming, not to stdout\n"
                            "  --no-keep    keep no copy on disk\n";

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(TELEGRAM, stage_exit);
	intake_open(&telegram_receiver);
	telegram_poll();
	return loop_run();
}
