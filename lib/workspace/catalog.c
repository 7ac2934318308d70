/* Which workspaces there are, and which names a new one may have. */
#include "workspace/workspace.h"

#include "access/access.h"
#include "access/chat.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#define NAME_BYTES_MAX 50 /* "/workspace NAME" must fit on a button */

void workspace_list(struct strings *names)
{
	autofree char *directory = home_path("workspaces");
	autostrings struct strings found = {0};
	directory_list(directory, &found);
	strings_add(names, WORKSPACE_MAIN);
	for (size_t i = 0; i < found.count; i++)
		if (text_is_name(found.items[i]) && !text_equal(found.items[i], WORKSPACE_MAIN))
			strings_add(names, found.items[i]);
}

void workspace_require(const char *name)
{
	if (!workspace_exists(name))
		die(EX_DATAERR, "there is no workspace '%s'; see 'claw workspace list'", name);
}

/* Any state but the templates' marker may mean that an agent has run with the owner's login. */
static bool never_used(const char *name)
{
	autofree char *state = workspace_state(name, "");
	autostrings struct strings files = {0};
	return !text_equal(name, WORKSPACE_MAIN) && directory_list(state, &files) &&
	       files.count == (size_t)strings_have(&files, "furnished");
}

char *workspace_refuse_name(const char *name)
{
	if (!text_is_name(name) || strlen(name) > NAME_BYTES_MAX)
		return format("a workspace's name is up to %d letters, digits, dots, - and _",
		              NAME_BYTES_MAX);
	if (chat_owns_name(name) || text_equal(name, "default"))
		return format("the name %s is kept for claw's own use", name);
	return NULL;
}

char *workspace_add(const char *name, bool shared)
{
	char *refusal = workspace_exists(name) ? NULL : workspace_refuse_name(name);
	if (refusal)
		return refusal;
	autofree char *marker = workspace_state(name, "shared");
	bool sharing = shared && !workspace_is_shared(name);
	if (sharing && !never_used(name))
		return format("%s is private: it may hold your agent login, so no group can use it. "
		              "Choose a new name",
		              name);
	if ((sharing && !file_replace(marker, "", FILE_SYNCED)) || !workspace_make(name))
		return format("cannot make %s: %s", name, strerror(errno));
	return NULL;
}
