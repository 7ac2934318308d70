/* The chat command /workspace: shows or changes the workspace that a chat or a topic uses. */
#include "access/chat.h"
#include "access/policy.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <unistd.h>

#define BUTTONS_MAX 12

static const char usage[] =
    "usage: bind-workspace NAME <RECORD\nPrint the reply. An empty NAME only asks.\n";

/* A group is not told the names of other workspaces. */
static void offer_choice(const struct grant *grant, const char *place)
{
	autofree char *text = format("This %s uses the workspace `%s`. `/workspace NAME` chooses or "
	                             "makes another, and `/workspace default` undoes that.",
	                             place, grant->workspace);
	autojson cJSON *reply = json_make("{message: %s}", text);
	autojson cJSON *buttons = cJSON_CreateArray();
	autostrings struct strings names = {0};
	workspace_list(&names);
	for (size_t i = 0; i < names.count && cJSON_GetArraySize(buttons) < BUTTONS_MAX; i++) {
		const char *name = names.items[i];
		autofree char *data = format("/workspace %s", name);
		if (!grant->group && !chat_owns_name(name) && !text_equal(name, grant->workspace))
			cJSON_AddItemToArray(buttons, json_make("{label: %s, data: %s}", name, data));
	}
	json_set(reply, "buttons", buttons->child ? json_copy(buttons) : NULL);
	autofree char *line = json_print(reply);
	puts(line);
}

/* A name of NULL unbinds. Returns NULL, or why not; caller frees. */
static char *bind_to(const cJSON *record, const char *name, bool group)
{
	if (!json_get(record, "chatId"))
		return xstrdup("this message came from no chat");
	char *error = name ? workspace_add(name, group) : NULL;
	if (error)
		return error;
	/* Without this marker, a group could make it shared before this chat's first turn. */
	autofree char *marker =
	    name && !workspace_is_shared(name) ? workspace_state(name, "private") : NULL;
	if ((marker && !file_replace(marker, "", FILE_SYNCED)) ||
	    !chat_bind(record_channel(record), json_text(record, "chatId"),
	               json_string(record, "threadId"), name))
		return xstrdup(strerror(errno));
	return NULL;
}

static int run_command(const char *name)
{
	autobuf struct buf line = {0};
	autofree char *error = NULL;
	fd_read(STDIN_FILENO, &line, STREAM_LINE_MAX);
	autojson cJSON *record = record_parse(buf_text(&line), line.length, &error);
	if (!record)
		die(EX_DATAERR, "stdin is no record: %s", error);
	struct grant grant = policy_decide(record);
	const char *place = json_get(record, "threadId") ? "topic" : "chat";
	if (grant.role != ROLE_OWNER)
		die(EX_NOPERM, "only an owner can choose a workspace");

	if (!*name) {
		offer_choice(&grant, place);
	} else if ((error = bind_to(record, text_equal(name, "default") ? NULL : name, grant.group))) {
		printf("Nothing has changed: %s.\n", error);
	} else {
		struct grant now = access_authorize(record);
		printf("This %s now uses the workspace `%s`.\n", place, now.workspace);
		if (workspace_is_shared(now.workspace) && !json_first(setting("models.guest_env")))
			printf("\nIt is shared, and %s.\n", CHAT_NEEDS_KEY);
	}
	return fflush(stdout) ? EX_IOERR : EX_OK;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 1)
		program_misuse("give one name");
	settings_open(NULL);
	return run_command(text_lower(argv[optind]));
}
