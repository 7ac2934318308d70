/* `claw network`, once its script has checked the form of the arguments. */
#include "actions.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "net/address.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#include <stdio.h>

static const char usage[] =
    "usage: network WORKSPACE allow|deny|ask|list|mode|open [ARGUMENT...]\n";

static void change(const char *workspace, const char *verb, const char *argument)
{
	struct destination destination = rules_parse_destination(argument);
	autostrings struct strings private_addresses = {0};
	if (text_equal(verb, "deny")) {
		rules_deny(workspace, &destination);
	} else if (!destination.port && (text_equal(destination.host, "localhost") ||
	                                 address_is_loopback(destination.host))) {
		die(EX_USAGE, "give the port too, as in localhost:5432");
	} else if (text_equal(verb, "allow")) {
		rules_private_addresses(destination.host, &private_addresses);
		rules_allow(workspace, &destination, &private_addresses);
	} else if (!ask_to_allow(workspace, &destination)) {
		die(EX_NOPERM, "the owner has not allowed it");
	}
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	if (argc < 3 || !text_is_name(argv[1]) || (argc < 4 && !text_equal(argv[2], "list")))
		program_misuse("give a workspace and what to do");
	const char *workspace = argv[1], *verb = argv[2];
	settings_open("network");
	workspace_of_request(); /* exits if a sandbox asks whose guest has lost access */
	if (text_equal(verb, "open"))
		return open_port(workspace, argv[3], argv[argc - 1]);
	if (text_equal(verb, "list"))
		rules_list(workspace, argc > 3);
	else if (text_equal(verb, "mode"))
		rules_set_mode(workspace, argv[3]);
	else
		change(workspace, verb, argv[3]);
	return program_flush();
}
