/* Reads and changes the choices of the conversation in CLAW_WORKSPACE and CLAW_TOPIC. */
#include "workspace/conversation.h"
#include "access/access.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/hold.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"

#include <stdio.h>
#include <unistd.h>

static const char usage[] = "usage: conversation get KEY... | set KEY VALUE | where\n"
                            "An empty VALUE removes the conversation's own. where prints words for "
                            "a reply, except in main.\n";

static const char *workspace, *topic;

static void print_value(const char *key)
{
	autofree char *value = conversation_setting(workspace, topic, "%s", key);
	puts(value ? value : "");
}

/* The main conversation has no choices of its own: it changes the settings, and so the default. */
static bool is_main(void)
{
	return !topic && text_equal(workspace, WORKSPACE_MAIN);
}

static void set_value(const char *key, const char *typed)
{
	const struct setting *row = schema_find(key);
	char *error = NULL;
	autojson cJSON *given = cJSON_CreateString(typed);
	autojson cJSON *value = row && *typed ? schema_coerce(row, given, &error) : NULL;
	if (!row)
		die(EX_CONFIG, "there is no setting %s", key);
	if (error)
		die(EX_USAGE, "%s: %s", key, error);
	if (!conversation_set(workspace, topic, key, cJSON_GetStringValue(value)))
		die(EX_TEMPFAIL, "cannot save the choice: %s", strerror(errno));
	holds_request_review();
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	settings_open(NULL);
	workspace = conversation_workspace();
	topic = conversation_topic();
	if (argc > 2 && text_equal(argv[1], "get")) {
		for (int i = 2; i < argc; i++)
			print_value(argv[i]);
	} else if (argc == 4 && text_equal(argv[1], "set") && is_main()) {
		argv[0] = program_path("libexec/claw/settings");
		execv(argv[0], argv);
		die(127, "cannot run %s: %s", argv[0], strerror(errno));
	} else if (argc == 4 && text_equal(argv[1], "set")) {
		set_value(argv[2], argv[3]);
	} else if (argc == 2 && text_equal(argv[1], "where")) {
		if (!is_main())
			printf(" (in %s)\n", topic ? "this topic" : workspace);
	} else {
		program_misuse("give a verb and its arguments");
	}
	return program_flush();
}
