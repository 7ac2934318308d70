/* Runs a provider's driver, by default the conversation's, with the options given. */
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "workspace/conversation.h"

#include <unistd.h>

int main(int argc, char **argv)
{
	program_start_helper(argv, "usage: run-driver [PROVIDER] OPTION [ID]\n");
	settings_open(NULL);
	const char *named = argc > 1 && text_is_name(argv[1]) ? *++argv : NULL;
	char *provider = named ? schema_provider(named, strlen(named))
	                       : conversation_provider(conversation_workspace());
	setenv("CLAW_WORKSPACE", conversation_workspace(), 1);
	setenv("CLAW_PROVIDER", provider, 1);
	free(provider);
	argv[0] = provider_driver(getenv("CLAW_PROVIDER"));
	execv(argv[0], argv);
	die(127, "cannot run %s: %s", argv[0], strerror(errno));
}
