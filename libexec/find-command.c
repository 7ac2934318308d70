/* Command lookup for the scripts, by the same rule as the runner's. */
#include "base/file/directory.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/record/command_lookup.h"

#include <stdio.h>

#define TYPO_EDITS_MAX 2
#define GROUP_ORDER "Turns Sessions Agents Projects Workspaces Automation Service Setup"

static const char usage[] =
    "usage: find-command NAME      print the path of a chat command\n"
    "       find-command --for WHO print the group, name and summary of each command for the\n"
    "                              terminal, an owner or a guest, with tabs, group by group\n";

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

static const char *group_of(const cJSON *command)
{
	return text_blank(json_text(command, "group")) ? "Own" : json_text(command, "group");
}

static void list(const char *reader)
{
	bool terminal = text_equal(reader, "terminal"), guest = text_equal(reader, "guest");
	autojson cJSON *menu = terminal ? terminal_menu() : command_menu();
	autostrings struct strings groups = {0};
	autostrings struct strings names = {0};
	strings_split(&groups, GROUP_ORDER, " ");
	json_each (command, menu) {
		if (terminal ? !json_get(command, "aliasOf") : !guest || json_true(command, "guests"))
			strings_add(&names, command->string);
		strings_add_once(&groups, group_of(command));
	}
	strings_sort(&names);
	for (size_t g = 0; g < groups.count; g++) {
		for (size_t n = 0; n < names.count; n++) {
			const cJSON *command = json_member(menu, names.items[n]);
			if (text_equal(group_of(command), groups.items[g]))
				printf("%s\t%s\t%s\n", groups.items[g], names.items[n],
				       json_text(command, "summary"));
		}
	}
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"for", required_argument, NULL, 'f'}, {0}};
	program_start_helper(argv, usage);
	if (program_option(argc, argv, options) == 'f') {
		list(optarg);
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
