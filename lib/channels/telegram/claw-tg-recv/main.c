#include "base/process/loop.h"
#include "channel/intake.h"
#include "channels/telegram/api.h"
#include "channels/telegram/update.h"
#include "poll.h"
#include "store/stage/stage.h"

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
