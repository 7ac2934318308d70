/* The work behind `claw workspace`, whose script checks the arguments. */
#include "workspace/workspace.h"
#include "access/access.h"
#include "access/chat.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "workspace/generation.h"
#include "workspace/project.h"

#include <stdio.h>

static const char usage[] =
    "usage: workspace list [--json] | add NAME [--shared] | rm NAME\n"
    "       workspace check NAME   fail unless it is, or can be, a workspace\n"
    "       workspace project NAME DESK in-place|'' [WITH...]\n";

static cJSON *chats_bound_to(const char *name, const cJSON *chats)
{
	cJSON *bound = cJSON_CreateArray();
	json_each (chat, chats)
		json_each (topic, json_get(chat, "bound"))
			if (text_equal(topic->valuestring, name))
				cJSON_AddItemToArray(
				    bound, json_make("{channel: %s, chatId: %s, threadId: %s}",
				                     json_text(chat, "channel"), json_text(chat, "chatId"),
				                     text_equal(topic->string, WHOLE_CHAT) ? NULL : topic->string));
	return bound;
}

static int list(bool json)
{
	workspace_make(WORKSPACE_MAIN); /* it is always listed, so it should be there */
	autostrings struct strings names = {0};
	autojson cJSON *chats = chats_read();
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		autofree char *path = workspace_directory(name);
		autojson cJSON *entry = json_make("{name: %s, shared: %p, path: %s, chats: %p}", name,
		                                  cJSON_CreateBool(workspace_is_shared(name)), path,
		                                  chats_bound_to(name, chats));
		autoproject struct project project = project_of(name);
		json_set_string(entry, "project", project.desk);
		json_set(entry, "inPlace", project.desk ? cJSON_CreateBool(project.in_place) : NULL);
		autobuf struct buf line = {0};
		buf_printf(&line, "%-32s %s", name, json_true(entry, "shared") ? "shared" : "private");
		if (project.desk)
			buf_printf(&line, "  %s%s", project.desk, project.in_place ? " (in place)" : "");
		json_each (chat, json_get(entry, "chats"))
			buf_printf(&line, "  %s:%s%s%s", json_text(chat, "channel"), json_text(chat, "chatId"),
			           json_get(chat, "threadId") ? "/" : "", json_text(chat, "threadId"));
		autofree char *text = json ? json_print(entry) : text_one_line(line.data);
		puts(text);
	}
	return program_flush();
}

static int add(const char *name, bool shared)
{
	autofree char *error = workspace_add(name, shared);
	if (error)
		die(EX_DATAERR, "%s", error);
	if (workspace_is_shared(name) && !shared)
		log_warn("%s has been shared, and stays so", name);
	if (workspace_is_shared(name) && !json_first(setting("models.guest_env")))
		log_warn("%s", CHAT_NEEDS_KEY);
	autofree char *path = workspace_directory(name);
	return puts(path) < 0 ? EX_IOERR : EX_OK;
}

static int check(const char *name)
{
	autofree char *refusal = workspace_exists(name) ? NULL : workspace_refuse_name(name);
	if (refusal)
		die(EX_DATAERR, "%s", refusal);
	return EX_OK;
}

static void lock_until_exit(const char *name)
{
	autofree char *path = workspace_state(name, "lock");
	int lock = lock_open(path);
	if (lock < 0 || !lock_try(lock))
		die(EX_TEMPFAIL, "%s is in use; try again when its turn has ended", name);
}

static int make_project(const char *name, const char *desk, bool in_place, char **with)
{
	autoproject struct project before = project_of(name);
	/* A desk that is gone may be replaced: it was moved, or the home came from another machine. */
	if (before.desk && ((!text_equal(before.desk, desk) && file_exists(before.desk)) ||
	                    before.in_place != in_place))
		die(EX_DATAERR, "%s already works on %s, %s; choose another name", name, before.desk,
		    before.in_place ? "in place" : "in a checkout");
	lock_until_exit(name);
	autofree char *path = workspace_state(name, PROJECT_FILE);
	autojson cJSON *saved = file_json(path);
	cJSON *paths =
	    json_get(saved, "with") ? json_copy(json_get(saved, "with")) : cJSON_CreateArray();
	for (; *with; with++)
		if (!json_has(paths, *with))
			cJSON_AddItemToArray(paths, cJSON_CreateString(*with));
	autojson cJSON *project =
	    json_make("{desk: %s, inPlace: %p, with: %p}", desk, cJSON_CreateBool(in_place), paths);
	if (!file_replace_json(path, project, FILE_SYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
	generation_advance(name); /* a warm agent is still in its old directory */
	return EX_OK;
}

/*
 * Moves it rather than deleting it: an idle agent may still use it, and memory is hard to replace.
 * Its shared or private marker stays, or a guest's task could later run in a private namesake.
 */
static int move_away(const char *name)
{
	workspace_require(name);
	if (text_equal(name, WORKSPACE_MAIN))
		die(EX_DATAERR, "main cannot be removed");
	lock_until_exit(name);

	autofree char *unique = record_new_id(), *directory = workspace_directory(name);
	autofree char *removed = home_path("removed/%s.%s", name, unique);
	autofree char *files = format("%s/files", removed), *state = workspace_state(name, "");
	autofree char *marker = workspace_state(name, workspace_is_shared(name) ? "shared" : "private");
	autojson cJSON *chats = chats_read();
	autojson cJSON *bound = chats_bound_to(name, chats);
	autostrings struct strings entries = {0};
	bool done = directory_make(removed) && file_replace(marker, "", FILE_SYNCED) &&
	            directory_list(state, &entries);
	json_each (chat, bound)
		done = done && chat_bind(json_text(chat, "channel"), json_text(chat, "chatId"),
		                         json_string(chat, "threadId"), NULL);
	for (size_t i = 0; i < entries.count && done; i++) {
		autofree char *from = workspace_state(name, entries.items[i]);
		autofree char *to = format("%s/%s", removed, entries.items[i]);
		done = text_in(entries.items[i], "shared private lock") || rename(from, to) == 0;
	}
	if (!done || rename(directory, files))
		die(EX_TEMPFAIL, "cannot remove %s: %s", name, strerror(errno));
	generation_advance(name); /* which ends its warm agent */
	return printf("Moved to %s; delete that when you are sure.\n", removed) < 0 ? EX_IOERR : EX_OK;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	const char *verb = argv[optind];
	char **rest = argv + optind + 1;
	settings_open(NULL);
	if (text_equal(verb, "list"))
		return list(rest[0]);
	if (text_equal(verb, "add") && rest[0])
		return add(text_lower(rest[0]), rest[1]);
	if (text_equal(verb, "check") && rest[0])
		return check(rest[0]);
	if (text_equal(verb, "project") && argc - optind >= 4)
		return make_project(rest[0], rest[1], *rest[2], rest + 3);
	if (text_equal(verb, "rm") && rest[0])
		return move_away(text_lower(rest[0]));
	program_misuse("unknown verb, or too few arguments");
}
