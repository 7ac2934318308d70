/* Runs the conversation's driver with the options given, for shell scripts. */
#include "base/process/program.h"
#include "driver/provider.h"
#include "store/settings/settings.h"
#include "workspace/conversation.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: run-driver OPTION [ID]\n");
	settings_open(NULL);
	autofree char *provider = conversation_provider(conversation_workspace());
	setenv("CLAW_WORKSPACE", conversation_workspace(), 1);
	setenv("CLAW_PROVIDER", provider, 1);
	argv[0] = provider_driver(provider);
	execv(argv[0], argv);
	die(127, "cannot run %s: %s", argv[0], strerror(errno));
}
