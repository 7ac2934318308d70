#include "base/process/program.h"
#include "base/text/text.h"
#include "manage.h"
#include "store/settings/settings.h"

static const char usage[] =
    "usage: claw-queue put [QUEUE]               commit each record on stdin, and print its id\n"
    "       claw-queue take [-w] QUEUE [COMMAND...]  hand over the oldest record\n"
    "       claw-queue list [--json] [QUEUE]     show what waits, runs, failed or was skipped\n"
    "       claw-queue retry ID...               queue a failed or skipped record again\n"
    "       claw-queue drop ID...                remove a record\n\n"
    "QUEUE is incoming or outgoing/CHANNEL. put and list also take outgoing, and list also takes\n"
    "failed, skipped, deferred and spool.\n"
    "take prints the record, or gives it to COMMAND and keeps it if that fails.\n\n"
    "  -w, --wait  sleep until there is a record\n"
    "  --json      list whole records\n";

bool manage_is_queue(const char *name)
{
	return text_equal(name, "incoming") ||
	       (text_starts(name, "outgoing/") && text_is_name(strchr(name, '/') + 1));
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
	    {"wait", no_argument, NULL, 'w'}, {"json", no_argument, NULL, 'j'}, {0}};
	program_start(argv, usage);
	program_option(argc, argv, NULL);
	if (optind == argc || !text_in(argv[optind], "put take list retry drop"))
		program_misuse("say what to do: put, take, list, retry or drop");
	const char *verb = argv[optind++];
	bool wait = false, json = false;
	for (int option; (option = program_option(argc, argv, options)) != -1;)
		*(option == 'w' ? &wait : &json) = true;
	char **operands = argv + optind;
	int count = argc - optind;

	settings_open("queue");
	if (text_equal(verb, "put") && count <= 1)
		return manage_put(count ? operands[0] : "incoming");
	if (text_equal(verb, "take") && count)
		return manage_take(operands[0], wait, operands + 1);
	if (text_equal(verb, "list") && count <= 1)
		return manage_list(operands[0], json);
	if (text_equal(verb, "retry") && count)
		return manage_retry(operands);
	if (text_equal(verb, "drop") && count)
		return manage_drop(operands);
	program_misuse("cannot %s with %d argument%s", verb, count, count == 1 ? "" : "s");
}
