/* A project's settings for the scripts that run at every turn, where jq would start too slowly. */
#include "base/process/program.h"
#include "store/settings/settings.h"
#include "workspace/mount_list.h"
#include "workspace/project.h"

#include <stdio.h>

static const char usage[] =
    "usage: project-info WORKSPACE          print checkout or in-place, a space, and the desk\n"
    "       project-info --writers PATH     print each workspace whose agent can write there\n";

static void print_writers(const char *path)
{
	autostrings struct strings names = {0};
	mount_list_writers(path, &names);
	for (size_t i = 0; i < names.count; i++)
		puts(names.items[i]);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"writers", no_argument, NULL, 'w'}, {0}};
	program_start_helper(argv, usage);
	bool writer = program_option(argc, argv, options) == 'w';
	if (optind == argc)
		program_misuse("give a workspace or a path");
	settings_open(NULL);
	if (writer) {
		print_writers(argv[optind]);
		return EX_OK;
	}
	autoproject struct project project = project_of(argv[optind]);
	if (!project.desk)
		die(EX_CONFIG, "the " PROJECT_FILE " of %s names no desk", argv[optind]);
	printf("%s %s\n", project.in_place ? "in-place" : "checkout", project.desk);
	return EX_OK;
}
