#include "key_command.h"

#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "view.h"
#include "workspace/mount_list.h"

static bool is_in_claws(const char *real, const char *directory)
{
	autofree char *path = home_path("%s", directory), *place = realpath(path, NULL);
	return place && path_within(real, place);
}

/* Each directory above counts too, as a link in a writable one can be pointed elsewhere. */
static bool agent_can_change(const char *path)
{
	autofree char *above = xstrdup(path);
	for (char *slash; (slash = strrchr(above, '/')); *slash = '\0') {
		autofree char *real = realpath(above, NULL);
		autostrings struct strings writers = {0};
		if (!real)
			continue;
		mount_list_writers(real, &writers);
		if (writers.count || is_in_claws(real, "workspaces") ||
		    is_in_claws(real, "state/workspaces"))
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
	autostrings struct strings words = {0};
	json_each (argument, json_get(key, "command"))
		list_words(argument->valuestring, &words);
	for (size_t i = 0; i < words.count; i++) {
		autofree char *path = file_named(words.items[i]);
		if (path && agent_can_change(path))
			return format("the command for a model's key runs on the host and uses %s, which an "
			              "agent can change. Move that out of all workspaces and writable mounts",
			              path);
	}
	return NULL;
}
