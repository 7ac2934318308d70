#include "key_command.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "sandbox.h"
#include "store/settings/home.h"
#include "view.h"
#include "workspace/workspace.h"

static void add_place(struct strings *places, const char *path)
{
	char *real = realpath(path, NULL);
	if (real)
		strings_take(places, real);
}

static void list_writable(struct strings *places)
{
	autofree char *work = home_path("workspaces"), *state = home_path("state/workspaces");
	autostrings struct strings names = {0};
	add_place(places, work);
	add_place(places, state);
	directory_list(state, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *file = workspace_state(names.items[i], "mounts.json");
		autojson cJSON *mounts = file_json(file);
		json_each (mount, mounts)
			if (json_true(mount, "writable"))
				add_place(places, json_text(mount, "path"));
	}
}

/* Each directory above counts too, as a link in a writable one can be pointed elsewhere. */
static bool is_within(const char *path, const struct strings *places)
{
	autofree char *above = xstrdup(path);
	for (char *slash; (slash = strrchr(above, '/')); *slash = '\0') {
		autofree char *real = realpath(above, NULL);
		for (size_t i = 0; real && i < places->count; i++)
			if (path_within(real, places->items[i]))
				return true;
	}
	return false;
}

/* The file that a word names for a command that runs in the home, or NULL. Caller frees. */
static char *file_named(const char *word)
{
	if (*word == '/')
		return xstrdup(word);
	if (text_starts(word, "~/") || text_starts(word, "$HOME/") || text_starts(word, "${HOME}/"))
		return format("%s%s", owner_home(), strchr(word, '/'));
	autofree char *in_home = format("%s/%s", owner_home(), word);
	if (file_exists(in_home) && !path_is_directory(in_home))
		return xstrdup(in_home);
	return strchr(word, '/') ? NULL : program_find(word, owner_search_path());
}

/* An argument may be a line for the shell, so this takes what is quoted, and each word. */
static void list_words(const char *argument, struct strings *words)
{
	autobuf struct buf unquoted = {0};
	for (const char *c = argument; *c; c++)
		if (!strchr("\"'", *c))
			buf_add(&unquoted, c, 1);
	strings_split(words, buf_text(&unquoted), TEXT_SPACE ";&|()<>`=:");
	strings_split(words, argument, "\"'");
}

char *key_command_refusal(const cJSON *key)
{
	autostrings struct strings words = {0}, places = {0};
	json_each (argument, json_get(key, "command"))
		list_words(argument->valuestring, &words);
	if (words.count)
		list_writable(&places);
	for (size_t i = 0; i < words.count; i++) {
		autofree char *path = file_named(words.items[i]);
		if (path && is_within(path, &places))
			return format("the command for a model's key runs on the host and uses %s, which an "
			              "agent can change. Move that out of all workspaces and writable mounts",
			              path);
	}
	return NULL;
}
