#include "channels/discord/api.h"
#include "receive.h"
#include "store/stage/stage.h"

static const char usage[] = "usage: claw-dc-recv [-q | --no-keep]\n"
                            "Print each Discord message from an allowed sender as a record.\n\n"
                            "  -q, --queue  write to queue/incoming, not to stdout\n"
                            "  --no-keep    keep no copy on disk\n";

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(DISCORD, stage_exit);
	return discord_receive();
}
