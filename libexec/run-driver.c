/* Runs the current provider's driver with the options given, for shell scripts. */
#include "base/process/program.h"
#include "driver/provider.h"
#include "store/settings/settings.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: run-driver OPTION [ID]\n");
	settings_open(NULL);
	const char *workspace = getenv("CLAW_WORKSPACE");
	setenv("CLAW_WORKSPACE", "main", !workspace || !*workspace);
	argv[0] = provider_driver(setting_text("models.provider"));
	execv(argv[0], argv);
	die(127, "cannot run %s: %s", argv[0], strerror(errno));
}
