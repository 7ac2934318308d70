#include "channel/new_topic.h"

#include "base/process/loop.h"
#include "base/process/program.h"
#include "store/record/record.h"
#include "store/settings/settings.h"

#include <stdio.h>

static const char usage[] =
    "usage: new-topic TITLE <RECORD\n"
    "Make a topic in the record's chat, and print the record as from there.\n";

cJSON *new_topic_start(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 1)
		program_misuse("give one title");
	settings_open(NULL);
	autofree char *line = record_read_stdin(), *error = NULL;
	cJSON *record = record_parse(line, strlen(line), &error);
	if (!record)
		die(EX_DATAERR, "stdin is no record: %s", error);
	return record;
}

void new_topic_finish(cJSON *record)
{
	loop_exit(json_puts(record) ? EX_OK : EX_IOERR);
	cJSON_Delete(record);
}
