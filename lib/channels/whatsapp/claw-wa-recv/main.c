#include "channels/whatsapp/bridge.h"
#include "login.h"
#include "message.h"
#include "poll.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

static const char usage[] = "usage: claw-wa-recv [-q | --no-keep]\n"
                            "       claw-wa-recv --login [--code PHONE]\n"
                            "Print each WhatsApp message from an allowed sender as a record.\n\n"
                            "  -q, --queue       write to queue/incoming, not to stdout\n"
                            "  --no-keep         keep no copy on disk\n"
                            "  -l, --login       link to an account by QR code, and exit\n"
                            "  -c, --code PHONE  link by a pairing code instead\n";

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"login", no_argument, NULL, 'l'},
	                                        {"code", required_argument, NULL, 'c'},
	                                        {0}};
	bool login = false;
	const char *phone = NULL;
	program_start(argv, usage);
	for (int option; (option = stage_option(argc, argv, options)) != -1; login = true)
		phone = option == 'c' ? optarg : phone;
	free(program_path("bin")); /* now, as a long socket path makes us change directory */
	if (login) {
		settings_open(WHATSAPP);
		return whatsapp_login(phone);
	}
	stage_start(WHATSAPP, stage_exit);
	intake_open(&whatsapp_receiver);
	whatsapp_poll();
	return loop_run();
}
