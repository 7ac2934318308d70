/* Command lookup for the scripts, by the same rule as the runner's. */
#include "base/file/directory.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/record/command_lookup.h"

#include <stdio.h>

#define TYPO_EDITS_MAX 2

static const char usage[] =
    "usage: find-command NAME      print the path of a chat command\n"
    "       find-command --for WHO print NAME, a tab and the summary of each command for\n"
    "                              the terminal, an owner or a guest\n";

/* In a terminal, a subcommand hides the chat command of the same name. Caller frees. */
static cJSON *terminal_menu(void)
{
	autofree char *directory = program_path("libexec/claw/subcommands");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	cJSON *menu = command_menu();
	for (size_t i = 0; i < names.count; i++)
		json_set(menu, names.items[i], command_read(directory, names.items[i]));
	return menu;
}

static _Noreturn void die_suggesting(const char *typed)
{
	autojson cJSON *menu = terminal_menu();
	autofree char *hint = xstrdup("");
	size_t least = 2 * TYPO_EDITS_MAX + 2;
	json_each (command, menu) {
		/* In a tie, prefer a name of the same length: two letters were probably swapped. */
		const char *name = command->string;
		size_t distance = 2 * text_distance(typed, name) + (strlen(name) != strlen(typed));
		if (distance < least) {
			least = distance;
			replace(&hint, format(" (did you mean %s?)", name));
		}
	}
	die(EX_USAGE, "there is no command '%s'%s; try 'claw help'", typed, hint);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"for", required_argument, NULL, 'f'}, {0}};
	program_start_helper(argv, usage);
	if (program_option(argc, argv, options) == 'f') {
		autojson cJSON *menu = text_equal(optarg, "terminal") ? terminal_menu() : command_menu();
		json_each (command, menu)
			if (!text_equal(optarg, "guest") || json_true(command, "guests"))
				printf("%s\t%s\n", command->string, json_text(command, "summary"));
		return EX_OK;
	}
	if (optind == argc)
		program_misuse("give a name");
	autojson cJSON *command = command_find(argv[optind]);
	if (!command)
		die_suggesting(argv[optind]);
	autofree char *fault = command_fault(json_text(command, "path"));
	if (fault)
		die(EX_CONFIG, "%s", fault);
	return puts(json_text(command, "path")) < 0 ? EX_IOERR : EX_OK;
}
