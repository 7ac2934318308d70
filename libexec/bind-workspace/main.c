/* The chat command /workspace: shows or changes the workspace that a chat or a topic uses. */
#include "access/chat.h"
#include "access/policy.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/process/stream.h"
#include "base/text/text.h"
#include "repositories.h"
#include "store/settings/settings.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#include <stdio.h>
#include <unistd.h>

#define BUTTONS_MAX 12 /* of workspaces, and again of repositories: Discord takes 25 */
#define TYPO_EDITS_MAX 2
#define IS_REPOSITORY 3

static const char usage[] =
    "usage: bind-workspace NAME <RECORD\nPrint the reply. An empty NAME only asks.\n"
    "If NAME is a repository that is no project yet, print its path and exit 3.\n";

static bool is_near(const char *typed, const char *name)
{
	size_t distance = text_distance(typed, name);
	return strstr(name, typed) || (distance <= TYPO_EDITS_MAX && distance < strlen(name));
}

/* Returns how many did not fit. */
static size_t add_buttons(cJSON *reply, const struct strings *names, const char *typed)
{
	size_t count = 0;
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		if (is_near(typed, name) && count++ < BUTTONS_MAX)
			record_add_button(reply, name, "/workspace %s", name);
	}
	return count > BUTTONS_MAX ? count - BUTTONS_MAX : 0;
}

/*
 * Offers the workspaces and repositories whose names are near `typed`; all, if that is empty. False
 * if something was typed and none is near. A group is told no names.
 */
static bool offer_choice(const struct grant *grant, const char *place, const char *typed,
                         const cJSON *repositories)
{
	autostrings struct strings all = {0}, workspaces = {0}, unused = {0};
	if (!grant->group)
		workspace_list(&all);
	for (size_t i = 0; i < all.count; i++)
		if (!chat_owns_name(all.items[i]) &&
		    (*typed || !text_equal(all.items[i], grant->workspace)))
			strings_add(&workspaces, all.items[i]);
	json_each (repository, repositories)
		if (!workspace_exists(repository->string))
			strings_add(&unused, repository->string);
	autojson cJSON *reply = cJSON_CreateObject();
	size_t more = add_buttons(reply, &workspaces, typed);
	more += add_buttons(reply, &unused, typed);
	if (*typed && !json_get(reply, "buttons"))
		return false;

	autobuf struct buf text = {0};
	if (*typed) {
		buf_printf(&text, "There is no `%s`. Did you mean one of these?", typed);
		record_add_button(reply, "Make an empty workspace", "/workspace +%s", typed);
	} else {
		buf_printf(&text,
		           "This %s uses the workspace `%s`. `/workspace NAME` chooses or makes another, "
		           "and `/workspace default` undoes that.",
		           place, grant->workspace);
	}
	if (more)
		buf_printf(&text, " To see the other %zu, send `/workspace` with a part of the name.",
		           more);
	if (!*typed && !grant->group && !setting_text("projects_dir"))
		buf_paragraph(&text, "To be offered your repositories, set `projects_dir`.");
	json_set_string(reply, "message", text.data);
	json_puts(reply);
	return true;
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

static void choose(const cJSON *record, const char *name, const char *place, bool group)
{
	autofree char *error = bind_to(record, text_equal(name, "default") ? NULL : name, group);
	if (error) {
		printf("Nothing has changed: %s.\n", error);
		return;
	}
	struct grant now = access_authorize(record);
	autoproject struct project project = project_of(now.workspace);
	printf("This %s now uses the workspace `%s`", place, now.workspace);
	if (project.desk)
		printf(", which works on %s`%s`", project.in_place ? "" : "its own checkout of ",
		       project.desk);
	puts(".");
	if (workspace_is_shared(now.workspace) && !json_first(setting("models.guest_env")))
		printf("\nIt is shared, and %s.\n", CHAT_NEEDS_KEY);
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

	bool is_known = *name == '+' || text_equal(name, "default") || workspace_exists(name);
	autojson cJSON *repositories = is_known || grant.group ? NULL : repositories_find();
	const cJSON *repository = json_member(repositories, name);
	if (repository)
		return puts(repository->valuestring) < 0 ? EX_IOERR : IS_REPOSITORY;
	autofree char *refusal = *name ? workspace_refuse_name(name) : NULL;
	if (is_known || refusal || !offer_choice(&grant, place, name, repositories))
		choose(record, name + (*name == '+'), place, grant.group);
	return program_flush();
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
