/* Offers each line of the inbox, which is a record. */
#include "base/process/stream.h"
#include "channel/health.h"
#include "channel/intake.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

#include <fcntl.h>

static void on_line(void *context, const char *line, size_t length)
{
	autojson cJSON *record = json_parse(line, length, NULL);
	if (intake_offer(record) == INTAKE_FAILED || !intake_sync())
		die(EX_TEMPFAIL, "cannot store a message: %s", strerror(errno));
}

int main(int argc, char **argv)
{
	static struct reader reader = {.line = on_line};
	program_start(argv, "usage: claw-toy-recv [-q]\n");
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start("toy", stage_exit);
	intake_open("toy", NULL, INTAKE_FILE_LIMIT);
	int inbox = open(setting_text("channels.toy.inbox"), O_RDWR | O_CLOEXEC);
	if (inbox < 0)
		health_fatal("cannot open the inbox: %s", strerror(errno));
	reader_start(&reader, inbox);
	health_good(0);
	return loop_run();
}
